#include "harness/analysis/history/history.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>
#include <tuple>

#include "harness/analysis/compare/change.hpp"
#include "harness/analysis/compare/per_item.hpp"
#include "harness/analysis/compare/selection.hpp"
#include "harness/analysis/compare/work.hpp"
#include "harness/base/text.hpp"

namespace harness {
namespace {

/// A history makes thousands of comparisons, so 95% confidence would find changes in pure noise.
constexpr double kNoiseMargins = 3;

/// What is followed by default: the first of these that a run has.
std::optional<Limit> main_cost_of(const std::vector<Scope>& scopes) {
  for (const char* name : {"instructions", "cycles", "time", "size.flash", "memory.stack_peak"}) {
    for (const Scope& scope : scopes) {
      const Quantity* const quantity = find_quantity(&scope, name);
      if (scope.is_primary && quantity != nullptr && quantity->counter.value)
        return Limit{.quantity = name, .kind = Limit::Kind::Relative};
    }
  }
  return std::nullopt;
}

/// How the work of a run differs from that of an earlier one.
struct WorkChange {
  OtherWork given;
  bool has_other_items = false;  ///< in a region that both have
};

WorkChange work_change_of(const Run& earlier, const Run& run) {
  WorkChange change{other_work(earlier, run)};
  if (change.given.how.empty()) {
    change.given = other_work(run, earlier);
    if (!change.given.how.empty()) change.given.how = "was given more work than its baseline";
  }
  std::map<std::string_view, uint64_t> items;
  for (const Region& region : earlier.regions) items.emplace(region.name, region.items);
  change.has_other_items = std::ranges::any_of(run.regions, [&](const Region& region) {
    const uint64_t before = value_or(items, region.name, 0);
    return before != 0 && region.items != 0 && before != region.items;
  });
  return change;
}

/// Other work leaves only costs per item comparable.
std::string why_unlike(const WorkChange& work, const Trend& trend) {
  const bool is_per_item = trend.per == Per::Item;
  if (!work.given.how.empty() && !(is_per_item && work.given.is_only_less))
    return "it " + work.given.how;
  const bool sums_items = trend.scope.region == nullptr || trend.scope.region->items != 0;
  return work.has_other_items && sums_items && !is_per_item ? "a total is of other numbers of items"
                                                            : "";
}

Movement movement_of(const Quantity& old, const Quantity& now) {
  using Kind = Movement::Kind;
  const Change change = change_of(old, now);
  if (!change.unlike.empty()) return {.kind = Kind::Unlike, .reason = change.unlike.front().text};
  const double difference = std::abs(*now.counter.value - *old.counter.value);
  if (difference == 0) return {Kind::Same, 1};
  if (change.bound != Bound::None) return {.kind = Kind::Unclear, .reason = "only a bound"};
  if (!old.uncertainty || !now.uncertainty) return {.kind = Kind::Unclear, .reason = "one sample"};
  if (difference <= kNoiseMargins * change.margin)
    return {.kind = Kind::Unclear, .reason = "noise"};
  return {Kind::Changed, change.ratio};
}

class TrendMaker {
 public:
  TrendMaker(History& history, const std::vector<Limit>& tracked, const std::vector<Limit>& limits)
      : history_(history), wants_main_cost_(tracked.empty()), followed_(tracked) {
    append(followed_, limits);
  }

  void add(size_t step, size_t series, const Side& side) {
    if (const auto cost = wants_main_cost_ ? main_cost_of(side.scopes) : std::nullopt;
        cost && main_costs_.insert(cost->quantity).second) {
      followed_.insert(followed_.begin(), *cost);
    }
    for (const Limit& limit : followed_) {
      const Selection selection(limit, nullptr, side);
      for (const Scope& scope : side.scopes) {
        const Quantity* const calls = find_quantity(&scope, "calls");
        if (calls != nullptr && calls->counter.value == 0) continue;  // it would seem to be free
        for (const Quantity& quantity : scope.quantities) {
          if (!selection.covers(scope, quantity)) continue;
          const Per usual = usual_per(nullptr, scope, is_by_clock(nullptr, side));
          add_point(step, series, scope, quantity, limit,
                    limit.per.value_or(is_sum(quantity) ? usual : Per::Total));
        }
      }
    }
  }

  void finish(const std::vector<Limit>& tracked) {
    for (Trend& trend : history_.trends) {
      if (trend.points.size() > 1)
        trend.overall = between(trend, trend.points.front(), trend.points.back());
    }
    for (const Limit& limit : tracked) {
      if (!matched_.contains(limit.text)) history_.unmatched.push_back(limit.text);
    }
  }

 private:
  Movement between(const Trend& trend, const Trend::Point& earlier, const Trend::Point& point) {
    const std::vector<HistoryStep>& steps = history_.sequence.steps;
    const std::pair runs(steps[earlier.step].runs[trend.series],
                         steps[point.step].runs[trend.series]);
    const auto [work, is_new] = work_.try_emplace(runs);
    if (is_new) work->second = work_change_of(*runs.first, *runs.second);
    // Sizes and numbers of calls have no run, and say what they say whatever the work.
    std::string reason = point.quantity.run != nullptr ? why_unlike(work->second, trend) : "";
    if (!reason.empty()) return {.kind = Movement::Kind::Unlike, .reason = std::move(reason)};
    return movement_of(earlier.quantity, point.quantity);
  }

  void add_point(size_t step, size_t series, const Scope& scope, const Quantity& named,
                 const Limit& limit, Per per) {
    const Quantity* const model =
        limit.accepts_model ? find_quantity(&scope, std::string(kModelledPrefix) + named.name)
                            : nullptr;
    std::optional<Quantity> quantity = divided(model != nullptr ? model : &named, &scope, per);
    if (!quantity || !quantity->counter.value) return;
    matched_.insert(limit.text);
    const auto [place, is_new] = places_.try_emplace(
        {series, scope.kind, scope.name, quantity->name, per}, history_.trends.size());
    if (is_new)
      history_.trends.push_back({series, {scope.kind, scope.name, true, {}, scope.region}, per});
    Trend& trend = history_.trends[place->second];
    if (!is_new && trend.points.back().step == step) return;

    if (limit.accepts_bound || limit.accepts_mark) quantity->counter.bound = Bound::None;
    Trend::Point point{step, std::move(*quantity)};
    if (!is_new) point.movement = between(trend, trend.points.back(), point);
    trend.points.push_back(std::move(point));
  }

  History& history_;
  bool wants_main_cost_;
  std::vector<Limit> followed_;
  std::set<std::string> main_costs_;
  std::set<std::string> matched_;
  std::map<std::pair<const Run*, const Run*>, WorkChange> work_;
  std::map<std::tuple<size_t, Scope::Kind, std::string, std::string, Per>, size_t> places_;
};

}  // namespace

std::string gap_of(const History& history, const Run& run) {
  if (history.allows_incomplete && may_be_excused(run)) return "";
  if (!run.complete && !run.warnings.empty() && failed_exit_of(run).empty())
    return join(run.warnings, "; ");
  const std::string failure = failure_of(run);
  return failure.empty() ? "" : "it " + failure;
}

History history_of(Sequence sequence, const std::vector<Limit>& tracked, const GateOptions& gate) {
  History history{.sequence = std::move(sequence), .allows_incomplete = gate.allows_incomplete};
  if (!gate.limits.empty()) history.gate.emplace(gate);
  TrendMaker trends(history, tracked, gate.limits);
  // The scopes of all steps together would take gigabytes.
  for (size_t step = 0; step < history.sequence.steps.size(); ++step) {
    std::vector<Side> sides;
    for (const Run* run : history.sequence.steps[step].runs) {
      sides.push_back(
          {.run = run, .scopes = run != nullptr ? scopes_of(*run) : std::vector<Scope>()});
      if (run != nullptr && gap_of(history, *run).empty())
        trends.add(step, sides.size() - 1, sides.back());
    }
    if (history.gate) history.gate->judge_step(history.sequence, step, std::move(sides));
  }
  trends.finish(tracked);
  return history;
}

}  // namespace harness
