#include "harness/report/change_view.hpp"

#include <fmt/core.h>

#include "harness/analysis/function_changes.hpp"
#include "harness/base/text.hpp"
#include "harness/model/profile.hpp"
#include "harness/report/brief_name.hpp"

namespace harness {
namespace {

std::string signed_text(int64_t number) {
  return (number < 0   ? "-"
          : number > 0 ? "+"
                       : "") +
         with_commas(static_cast<uint64_t>(std::abs(number)));
}

Cell growth_cell(int64_t growth) {
  return {signed_text(growth), growth > 0   ? Style::Caution
                               : growth < 0 ? Style::Good
                                            : Style::Faint};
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

}  // namespace

std::optional<Document::Part> changes_part(const Side& baseline, const Side& side) {
  constexpr size_t kMostChanges = 10;
  const std::string metric = common_metric(*baseline.run, *side.run);
  if (metric.empty()) return std::nullopt;
  Document::Part part{
      fmt::format("Functions that explain the difference in {}: {} against {}", metric, side.name,
                  baseline.name),
      {{{"change", true}, {"base, self", true}, {"self", true}, {"calls", true}, {"function"}}}};
  const std::vector<FunctionChange> changes = function_changes(*baseline.run, *side.run, metric);
  int64_t total = 0;
  int64_t rest = 0;
  for (const FunctionChange& change : changes) {
    total += change.growth;
    if (part.grid.rows.size() == kMostChanges) {
      rest += change.growth;
      continue;
    }
    part.grid.rows.push_back({growth_cell(change.growth),
                              {change.before ? with_commas(change.before->self) : "-"},
                              {change.after ? with_commas(change.after->self) : "-"},
                              {calls_change(change), Style::Faint},
                              {brief_name(change.name)}});
  }
  if (changes.empty()) {
    part.notes.emplace_back("none: every function costs the same");
    return part;
  }
  if (changes.size() > kMostChanges) {
    part.grid.rows.push_back(
        {growth_cell(rest),
         {},
         {},
         {},
         {"[" + with_commas(changes.size() - kMostChanges) + " more]", Style::Faint}});
  }
  part.grid.rows.push_back({{signed_text(total), Style::Bold},
                            {with_commas(total_of(*baseline.run, metric))},
                            {with_commas(total_of(*side.run, metric))},
                            {},
                            {"total", Style::Bold}});
  if (side.run->profile->samples) part.notes.emplace_back("these are estimates, from samples");
  return part;
}

std::string culprits_of(const Check& check, const Side& baseline) {
  constexpr size_t kMostCulprits = 5;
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
  if (metric.empty() || check.quantity->name.starts_with("size.") ||
      check.quantity->name.starts_with("memory.")) {
    return "";
  }
  std::vector<std::string> names;
  for (const FunctionChange& change :
       function_changes(before, after, metric, is_function ? check.scope->name : "")) {
    if (names.size() == kMostCulprits ||
        (change.growth < 0) != (check.limit->is_floor && check.quantity->name != "ipc"))
      continue;
    names.push_back(brief_name(change.name) + " (" + signed_text(change.growth) + ")");
  }
  if (names.empty()) return "";
  return fmt::format("in {} of {}{}: {}", metric, check.side->name,
                     is_function ? ", below " + check.scope->name : "", join(names, ", "));
}

}  // namespace harness
