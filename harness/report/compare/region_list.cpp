// The table that has a row for each region, for a suite of benchmarks or any run with many regions.

#include <algorithm>
#include <cmath>
#include <functional>
#include <limits>

#include "harness/analysis/compare/per_item.hpp"
#include "harness/analysis/compare/selection.hpp"
#include "harness/base/text.hpp"
#include "harness/report/compare/columns.hpp"

namespace harness {
namespace {

/// A list of up to this many regions keeps them all, in their order.
constexpr size_t kShortList = 20;

/// One region in a run and in its baseline. Either may be null, but not both.
struct RegionPair {
  const Scope* old = nullptr;
  const Scope* scope = nullptr;
  Per per = Per::Total;
  double change = 0;  ///< its rank in a long list; 0 if it is unchanged
};

bool differ_in(const RegionPair& pair, std::string_view name) {
  const Quantity* const before = find_quantity(pair.old, name);
  const Quantity* const now = find_quantity(pair.scope, name);
  return before != nullptr && now != nullptr && before->counter.value != now->counter.value;
}

class RegionList {
 public:
  RegionList(const Side* baseline, const Side& side, FigureMaker& figures)
      : baseline_(baseline),
        side_(side),
        figures_(figures),
        is_by_clock_(is_by_clock(baseline, side)) {
    const ScopeIndex old_scopes(baseline != nullptr ? &baseline->scopes : nullptr);
    for (const Scope& scope : side.scopes) add_pair(old_scopes.find(scope), &scope);
    if (baseline == nullptr) return;
    const ScopeIndex scopes(&side.scopes);
    for (const Scope& old : baseline->scopes) {
      if (scopes.find(old) == nullptr) add_pair(&old, nullptr);
    }
  }

  ScopeView build(bool shows_all) {
    const Scopes scopes = transformed(pairs_, [](const RegionPair& pair) {
      return pair.scope != nullptr ? pair.scope : pair.old;
    });
    const std::vector<ColumnHeading> headings = leading_sums(scopes);
    const bool has_one_per =
        std::ranges::count(pairs_, pairs_.front().per, &RegionPair::per) == std::ssize(pairs_);
    const std::string per = has_one_per ? per_text(pairs_.front().per, *side_.run) : "";
    table_.subject = has_benchmarks(*side_.run) ? "benchmark" : "region";
    table_.title = plural(pairs_.size(), table_.subject) + " of " + side_.name +
                   (baseline_ != nullptr ? " against " + baseline_->name : "") +
                   (per.empty() ? "" : ", " + per);
    if (baseline_ != nullptr && !headings.empty() && pairs_.size() > kShortList)
      lead_with_changes(headings.front(), shows_all);

    for (const RegionPair& pair : pairs_) {
      table_.rows.push_back({(pair.scope != nullptr ? pair.scope : pair.old)->name});
      if (pair.scope == nullptr) table_.rows.back().absence = {"vanished", Style::Caution};
    }
    if (!has_one_per) add_pers();
    if (baseline_ != nullptr && !headings.empty()) add_column(headings.front(), true);
    for (const ColumnHeading& heading : headings) add_column(heading, false);
    for (const char* work : {"calls", "items"}) {
      if (!is_by_clock_) add_column({work, work}, false);
    }
    return std::move(table_);
  }

 private:
  void add_pair(const Scope* old, const Scope* scope) {
    const Scope& any = scope != nullptr ? *scope : *old;
    if (any.kind != Scope::Kind::Region) return;
    RegionPair pair{old, scope, usual_per(old, any, is_by_clock_)};
    if (pair.per == Per::Total && differ_in(pair, "calls")) pair.per = Per::Call;
    pairs_.push_back(pair);
  }

  /// What cannot be compared comes first, then what grew and then what shrank, each by its ratio.
  [[nodiscard]] double change_in(const RegionPair& pair, std::string_view name) const {
    constexpr double kFirst = std::numeric_limits<double>::infinity();
    const auto before = divided(find_quantity(pair.old, name), pair.old, pair.per);
    const auto now = divided(find_quantity(pair.scope, name), pair.scope, pair.per);
    if (!before || !now || !before->counter.value || !now->counter.value) return kFirst;
    const Change change = change_of(*before, *now);
    if (!change.is_noise && before->counter.value != now->counter.value)
      return change.ratio ? *change.ratio - 1 : kFirst;
    const bool has_other_work =
        !is_by_clock_ && (differ_in(pair, "calls") || differ_in(pair, "items"));
    return has_other_work || change.bound != Bound::None ? -std::numeric_limits<double>::min() : 0;
  }

  void lead_with_changes(const ColumnHeading& heading, bool shows_all) {
    for (RegionPair& pair : pairs_) pair.change = change_in(pair, heading.quantity);
    std::ranges::stable_sort(pairs_, std::greater(), [](const RegionPair& pair) {
      return std::pair(pair.change > 0, std::abs(pair.change));
    });
    const auto same = std::ranges::find(pairs_, 0, &RegionPair::change);
    if (shows_all || same == pairs_.end()) return;
    const bool is_measured =
        are_alike(find_quantity(same->scope, heading.quantity)->counter.source, Source::Measured);
    table_.rest = (same == pairs_.begin() ? "all " : "the other ") +
                  with_commas(static_cast<size_t>(pairs_.end() - same)) + ": no change in " +
                  std::string(heading.title) + (is_measured ? " beyond noise" : "") +
                  "; --all shows them";
    pairs_.erase(same, pairs_.end());
  }

  void add_pers() {
    if (pairs_.empty()) return;
    FigureColumn& column = table_.columns.emplace_back();
    for (const RegionPair& pair : pairs_) {
      const std::string per = per_text(pair.per, *side_.run);
      column.figures.push_back({.value = {per.empty() ? "total" : per, Style::Faint}});
    }
  }

  /// The run's values and ratios, or else the values of its baseline.
  void add_column(const ColumnHeading& heading, bool is_of_baseline) {
    const auto own = [&](const RegionPair& pair) { return is_of_baseline ? pair.old : pair.scope; };
    const Quantities quantities = quantities_in(transformed(pairs_, own), heading.quantity);
    if (!has_any(quantities)) return;
    const Source source = commonest_source(quantities);
    FigureColumn column{.title = is_of_baseline ? "baseline" : std::string(heading.title),
                        .source = std::string(to_string(source))};
    for (size_t index = 0; index < pairs_.size(); ++index) {
      const RegionPair& pair = pairs_[index];
      const Quantity* const quantity = quantities[index];
      const Per per = quantity != nullptr && is_sum(*quantity) ? pair.per : Per::Total;
      Figure& figure = column.figures.emplace_back();
      const std::optional<Quantity> now = shown_per(quantity, own(pair), per);
      if (!now) continue;
      figures_.show_value(*now, source, figure);
      if (is_of_baseline || baseline_ == nullptr || !now->counter.value) continue;
      if (pair.old == nullptr) figure.ratio = {"new", Style::Faint};
      const auto before = divided(find_quantity(pair.old, heading.quantity), pair.old, per);
      if (before && before->counter.value) figures_.show_ratio(*before, *now, figure);
    }
    table_.columns.push_back(std::move(column));
  }

  const Side* baseline_;
  const Side& side_;
  FigureMaker& figures_;
  bool is_by_clock_;
  std::vector<RegionPair> pairs_;
  ScopeView table_;
};

}  // namespace

std::vector<ScopeView> region_lists(const Comparison& comparison, FigureMaker& figures,
                                    bool shows_all) {
  const std::vector<Side>& sides = comparison.sides;
  std::vector<bool> is_beside_another(sides.size());
  for (const Side& side : sides) {
    if (side.baseline && !side.run->regions.empty()) is_beside_another[*side.baseline] = true;
  }
  std::vector<ScopeView> tables;
  for (size_t index = 0; index < sides.size(); ++index) {
    const Side& side = sides[index];
    if (side.run->regions.empty() || (is_beside_another[index] && !side.baseline)) continue;
    const bool is_compared = side.baseline && !sides[*side.baseline].run->regions.empty();
    tables.push_back(
        RegionList(is_compared ? &sides[*side.baseline] : nullptr, side, figures).build(shows_all));
  }
  return tables;
}

}  // namespace harness
