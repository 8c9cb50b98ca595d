
#include <fmt/format.h>

#include <algorithm>

#include "harness/analysis/compare/function_changes.hpp"
#include "harness/base/text.hpp"
#include "harness/binary/symbol_name.hpp"
#include "harness/report/compare/compare_remarks.hpp"
#include "harness/report/figures.hpp"
#include "harness/result/profile.hpp"

namespace harness {
namespace {

Cell growth_cell(int64_t growth) {
  const auto bits = static_cast<uint64_t>(growth);
  return growth < 0 ? change_cell(-bits, 0) : change_cell(0, bits);
}

std::string calls_change(const FunctionChange& change) {
  if (!change.before) return "new";
  if (!change.after) return "gone";
  if (!change.before->calls || !change.after->calls) return "";
  const std::string now = with_commas(*change.after->calls);
  return change.before->calls == change.after->calls
             ? now
             : with_commas(*change.before->calls) + " to " + now;
}

/// Whether every function that ran under this `name` has a self time within the uncertainty of the
/// probe overhead.
bool is_too_short(const Run& run, const std::string& name) {
  if (!run.profile->is_probed) return false;
  bool has_any = false;
  for (size_t index = 0; index < run.functions.size(); ++index) {
    const Function& function = run.functions[index];
    const std::string& symbol = function.symbol.empty() ? function.name : function.symbol;
    if (function.calls.value_or(0) == 0 ||
        (function.name != name && demangle(parent_symbol(symbol)) != name &&
         plain_name(symbol) != name))
      continue;
    if (!run.profile->bodies[index].is_too_short) return false;
    has_any = true;
  }
  return has_any;
}

std::string metric_source(const Run& run, const std::string& name) {
  const std::vector<Profile::Metric>& metrics = run.profile->metrics;
  return std::string(to_string(std::ranges::find(metrics, name, &Profile::Metric::name)->source));
}

Cell self_cell(const std::optional<FunctionChange::Side>& side, bool too_short) {
  if (too_short) return {"too short", Style::Faint};
  return {side ? with_commas(side->self) : "-"};
}

}  // namespace

std::optional<Document::Part> changes_part(const Side& baseline, const Side& side) {
  constexpr size_t kMaxChanges = 10;
  const std::string metric = common_metric(*baseline.run, *side.run);
  if (metric.empty()) return std::nullopt;
  Document::Part part{
      fmt::format("Functions that explain the difference in {}: {} against {}", metric, side.name,
                  baseline.name),
      {{{"change", true}, {"base, self", true}, {"self", true}, {"calls", true}, {"function"}}}};
  part.source = metric_source(*side.run, metric);
  if (const std::string old = metric_source(*baseline.run, metric); old != part.source)
    part.source += " against " + old;
  const std::vector<FunctionChange> changes = function_changes(*baseline.run, *side.run, metric);
  int64_t total = 0;
  int64_t rest = 0;
  bool has_short = false;
  for (const FunctionChange& change : changes) {
    total += change.growth;
    if (part.grid.rows.size() == kMaxChanges) {
      rest += change.growth;
      continue;
    }
    const bool was_short = is_too_short(*baseline.run, change.name);
    const bool is_short = is_too_short(*side.run, change.name);
    has_short = has_short || was_short || is_short;
    part.grid.rows.push_back({was_short || is_short
                                  ? Cell{"~" + growth_cell(change.growth).text, Style::Faint}
                                  : growth_cell(change.growth),
                              self_cell(change.before, was_short),
                              self_cell(change.after, is_short),
                              {calls_change(change), Style::Faint},
                              {brief_name(change.name)}});
  }
  if (changes.empty()) {
    part.notes.emplace_back("none: every function costs the same");
    return part;
  }
  if (changes.size() > kMaxChanges) {
    part.grid.rows.push_back(
        {growth_cell(rest),
         {},
         {},
         {},
         {"[" + with_commas(changes.size() - kMaxChanges) + " more]", Style::Faint}});
  }
  part.grid.rows.push_back({{growth_cell(total).text, Style::Bold},
                            {with_commas(total_of(*baseline.run, metric))},
                            {with_commas(total_of(*side.run, metric))},
                            {},
                            {"total", Style::Bold}});
  if (has_short)
    part.notes.emplace_back(
        "too short: within the uncertainty of the probe overhead, so its change is approximate");
  if (side.run->profile->samples) part.notes.emplace_back("these are estimates, from samples");
  return part;
}

std::string culprits_of(const Check& check, const Side& baseline) {
  constexpr size_t kMaxCulprits = 5;
  const Run& before = *baseline.run;
  const Run& after = *check.side->run;
  std::string metric = check.quantity->counter.name;
  const bool is_function = check.scope->kind == Scope::Kind::Function;
  // Such a limit names its culprit itself.
  if (is_function && (check.quantity->name == "calls" || check.quantity->name.starts_with("self.")))
    return "";
  if (is_function || !has_metric(before, metric) || !has_metric(after, metric)) {
    metric = common_metric(before, after);
  }
  if (metric.empty() || is_footprint(*check.quantity)) {
    return "";
  }
  std::vector<std::string> names;
  for (const FunctionChange& change :
       function_changes(before, after, metric, is_function ? check.scope->name : "")) {
    if (names.size() == kMaxCulprits ||
        (change.growth < 0) != (check.limit->is_floor && event_of(*check.quantity) != "ipc"))
      continue;
    const bool is_rough = is_too_short(before, change.name) || is_too_short(after, change.name);
    names.push_back(brief_name(change.name) + " (" + growth_cell(change.growth).text +
                    (is_rough ? ", too short to time)" : ")"));
  }
  if (names.empty()) return "";
  return fmt::format("in {} of {}{}: {}", metric, check.side->name,
                     is_function ? ", below " + check.scope->name : "", join(names, ", "));
}

}  // namespace harness
