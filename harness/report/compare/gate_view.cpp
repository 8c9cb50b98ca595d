
#include <algorithm>
#include <array>
#include <cmath>
#include <set>
#include <tuple>

#include "harness/base/lists.hpp"
#include "harness/base/text.hpp"
#include "harness/report/compare/compare_remarks.hpp"
#include "harness/report/compare/compare_view.hpp"

namespace harness {
namespace {

std::string change_text(const Check& check, Charset charset) {
  if (check.baseline == nullptr || !check.baseline->counter.value) return "";
  const double difference =
      check.quantity->counter.value.value_or(0) - *check.baseline->counter.value;
  const std::optional<double> ratio = change_of(*check.baseline, *check.quantity).ratio;
  return (difference > 0 ? "+" : "") + amount_text(difference, *check.quantity, charset) +
         (ratio ? " (" + growth_text(*ratio) + ")" : "");
}

std::vector<HeadedCell> row_of(const Check& check, Charset charset) {
  const Quantity& quantity = *check.quantity;
  const bool has_baseline = check.baseline != nullptr && check.baseline->counter.value;
  // A count of 1,010.5 allows 1,010.
  double allowed = check.judgement.allowed.value_or(0);
  if (std::abs(allowed) >= 100)
    allowed = check.limit->is_floor ? std::ceil(allowed) : std::floor(allowed);
  const bool is_noise = check.judgement.ruling == Ruling::Noise;
  const auto shown = [&](const Quantity& each) {
    return value_text(each, charset) + (is_noise ? " " + interval_text(each, charset) : "");
  };
  return {{{"verdict"}, {is_noise ? "noise" : "broke", is_noise ? Style::Caution : Style::Bad}},
          {{"limit"}, {check.limit->text}},
          {{"run"}, {check.side->name}},
          {{"scope"}, {check.scope->name}},
          {{"baseline", true}, {has_baseline ? shown(*check.baseline) : ""}},
          {{"value", true}, {shown(quantity)}},
          {{"change", true}, {change_text(check, charset)}},
          {{"allowed", true}, {amount_text(allowed, quantity, charset)}}};
}

/// One sentence for each limit and cause, with the runs that it holds for in the same scopes.
std::vector<std::string> obstacles_of(const Verdict& verdict) {
  struct Cause {
    const Check* first;
    std::vector<std::string> scopes;
    std::vector<std::string> runs;
  };
  const auto is_alike = [](const Check& one, const Check& other) {
    return one.limit == other.limit && one.judgement.reason == other.judgement.reason;
  };
  std::vector<Cause> by_run;
  for (const Check& check : verdict.checks) {
    if (check.judgement.reason.empty()) continue;
    auto same = std::ranges::find_if(by_run, [&](const Cause& cause) {
      return cause.first->side == check.side && is_alike(*cause.first, check);
    });
    if (same == by_run.end()) same = by_run.insert(same, {&check});
    same->scopes.push_back(describe(*check.scope));
  }
  std::vector<Cause> causes;
  for (const Cause& part : by_run) {
    auto same = std::ranges::find_if(causes, [&](const Cause& cause) {
      return cause.scopes == part.scopes && is_alike(*cause.first, *part.first);
    });
    if (same == causes.end()) same = causes.insert(same, part);
    same->runs.push_back(quote(part.first->side->name));
  }
  std::vector<std::string> obstacles = verdict.obstacles;
  for (const Cause& cause : causes) {
    obstacles.push_back(quote(cause.first->limit->text) + " for " + join(cause.scopes, ", ") +
                        " of " + join(cause.runs, ", ") + ": " + cause.first->judgement.reason);
  }
  return obstacles;
}

Cell headline_of(const Verdict& verdict) {
  const auto count = [&](Ruling ruling) {
    return static_cast<uint64_t>(std::ranges::count_if(
        verdict.checks, [&](const Check& check) { return check.judgement.ruling == ruling; }));
  };
  const std::string all = plural(verdict.checks.size(), "check");
  const std::string broke = with_commas(count(Ruling::Broke)) + " of " + all + " broke a limit";
  if (verdict.ruling == Ruling::Broke) return {"Gate failed: " + broke, Style::Bad};
  if (verdict.ruling == Ruling::Undecided) {
    return {"Gate cannot judge" + (count(Ruling::Broke) != 0 ? ", and " + broke : ""), Style::Bad};
  }
  return {"Gate passed: " + all, Style::Good};
}

}  // namespace

GateView view_of(const Verdict& verdict, Charset charset) {
  GateView view{.headline = headline_of(verdict)};
  std::vector<std::string> culprits;
  // Each search reads both profiles whole, and finds the same for every region.
  std::set<std::tuple<const Side*, const Limit*, std::string, std::string>> searched;
  for (const Check& check : verdict.checks) {
    const Ruling ruling = check.judgement.ruling;
    if (ruling == Ruling::Broke || ruling == Ruling::Noise)
      add_row(view.rows, row_of(check, charset));
    if (ruling != Ruling::Broke || check.baseline_side == nullptr) continue;
    const std::string root = check.scope->kind == Scope::Kind::Function ? check.scope->name : "";
    if (!searched.emplace(check.side, check.limit, check.quantity->counter.name, root).second)
      continue;
    if (std::string functions = culprits_of(check, *check.baseline_side); !functions.empty())
      add_once(culprits, std::move(functions));
  }
  view.remarks = remarks_of(Remark::Kind::Culprits, culprits);
  append(view.remarks, remarks_of(Remark::Kind::Obstacle, obstacles_of(verdict)));
  append(view.remarks, remarks_of(Remark::Kind::Warning, verdict.warnings));
  if (!verdict.spared.empty()) {
    view.remarks.push_back(
        {Remark::Kind::Note,
         "limits without a sign were not applied to the baseline: " + join(verdict.spared, ", ")});
  }
  return view;
}

std::string_view to_string(Ruling ruling) {
  constexpr std::array<std::string_view, 4> kNames = {"held", "noise", "broke", "undecided"};
  return kNames.at(static_cast<size_t>(ruling));
}

}  // namespace harness
