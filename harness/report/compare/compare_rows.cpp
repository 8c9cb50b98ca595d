#include <algorithm>
#include <array>
#include <map>
#include <tuple>

#include "harness/base/text.hpp"
#include "harness/report/compare/compare_remarks.hpp"
#include "harness/report/compare/compare_view.hpp"
#include "harness/report/figures.hpp"
#include "harness/result/run_header.hpp"

namespace harness {
namespace {

/// The columns, by name. A row leaves out those that do not apply to it.
using Row = std::map<std::string_view, std::string>;

constexpr std::array<std::pair<std::string_view, bool>, 28> kColumns = {{
    {"run", false},           {"target", false},        {"status", false},
    {"kind", false},          {"scope", false},         {"quantity", false},
    {"value", true},          {"unit", false},          {"source", false},
    {"bound", false},         {"ci95", true},           {"samples", true},
    {"baseline", false},      {"baseline_value", true}, {"ratio", true},
    {"noise", false},         {"unlike", false},        {"gate", false},
    {"native_event", false},  {"model", false},         {"note", false},
    {"event", false},         {"stddev", true},         {"per_call", true},
    {"per_call_ratio", true}, {"per_item", true},       {"per_item_ratio", true},
    {"header", false},
}};

std::string status_of(const Side& side) {
  if (has_failed(side)) return "failed";
  if (std::string exit = failed_exit_of(*side.run); !exit.empty()) return exit;
  return side.run->complete ? "ok" : "incomplete";
}

std::string header_of(const Side& side, size_t runs) {
  size_t rows = has_failed(side) ? 1 : 0;
  for (const Scope& scope : side.scopes) rows += scope.quantities.size();
  RunHeader header(*side.run, rows);
  header.set("label", side.run->label);
  header.set("runs", std::to_string(runs));
  return header.text();
}

void describe_value(const Quantity& quantity, Row& row) {
  const Counter& counter = quantity.counter;
  row["quantity"] = quantity.name;
  row["event"] = counter.name;
  row["unit"] = counter.unit;
  row["source"] = to_string(counter.source);
  row["native_event"] = counter.native_event;
  row["model"] = model_text(counter);
  row["note"] = counter.value ? counter.note : counter.reason;
  if (!counter.value) return;
  row["value"] = plain_number(*counter.value);
  row["bound"] = to_string(counter.bound);
  if (quantity.uncertainty &&
      (quantity.uncertainty->standard_error > 0 || !counter.samples.empty())) {
    row["ci95"] = plain_number(margin_of(*quantity.uncertainty));
  }
  const std::optional<double> deviation =
      counter.samples.empty() ? counter.deviation : standard_deviation(counter.samples);
  if (deviation) row["stddev"] = plain_number(*deviation);
  if (!quantity.uncertainty) row["samples"] = "1";
  if (!counter.samples.empty()) row["samples"] = std::to_string(counter.samples.size());
}

void describe_change(const Quantity* baseline, const Quantity& quantity, Row& row) {
  if (baseline == nullptr || !baseline->counter.value) return;
  row["baseline_value"] = plain_number(*baseline->counter.value);
  if (!quantity.counter.value) return;
  const Change change = change_of(*baseline, quantity);
  if (change.ratio) row["ratio"] = plain_number(*change.ratio);
  if (baseline == &quantity) return;
  if (change.is_noise || (baseline->uncertainty && quantity.uncertainty))
    row["noise"] = change.is_noise ? "yes" : "no";
  for (const Difference& way : change.unlike)
    row["unlike"] += (row["unlike"].empty() ? "" : "; ") + way.text;
}

void describe_quotients(const Scope* old, const Scope& scope, const Quantity& quantity, Row& row) {
  if (!quantity.counter.value || !is_sum(quantity)) return;
  const Quantity* const baseline = find_quantity(old, quantity.name);
  for (const auto& [per, column, ratio_column] :
       {std::tuple(Per::Call, "per_call", "per_call_ratio"),
        std::tuple(Per::Item, "per_item", "per_item_ratio")}) {
    const Quantity* const divisor = divisor_of(&scope, per);
    if (divisor == nullptr) continue;
    const double value = *quantity.counter.value / *divisor->counter.value;
    row[column] = plain_number(value);
    const Quantity* const old_divisor = divisor_of(old, per);
    if (old_divisor == nullptr || baseline == nullptr || !(baseline->counter.value > 0) ||
        baseline->counter.unit != quantity.counter.unit) {
      continue;
    }
    row[ratio_column] =
        plain_number(value / (*baseline->counter.value / *old_divisor->counter.value));
  }
}

}  // namespace

Grid rows_of(const Comparison& comparison, const Verdict& verdict) {
  Grid grid;
  for (const auto& [name, is_number] : kColumns)
    grid.headings.push_back({std::string(name), is_number});
  std::vector<std::string> parameters;
  for (const Side& side : comparison.sides) {
    for (const auto& each : side.run->parameters) add_once(parameters, each.first);
  }
  for (const std::string& name : parameters) grid.headings.push_back({"parameter_" + name});
  const auto add = [&](Row row, const Run& run) {
    std::vector<Cell>& cells = grid.rows.emplace_back();
    for (const auto& column : kColumns) cells.push_back({std::move(row[column.first])});
    for (const std::string& name : parameters) cells.push_back({fact_text(run.parameters, name)});
  };
  std::map<const Quantity*, Ruling> rulings;
  for (const Check& check : verdict.checks) {
    rulings[check.quantity] = std::max(rulings[check.quantity], check.judgement.ruling);
  }
  for (const Side& side : comparison.sides) {
    const Side* const baseline = side.baseline      ? &comparison.sides[*side.baseline]
                                 : side.is_baseline ? &side
                                                    : nullptr;
    Row run = {{"run", side.name},
               {"target", side.run->target},
               {"status", status_of(side)},
               {"header", header_of(side, comparison.sides.size())}};
    if (has_failed(side)) {
      run["note"] = join(side.run->warnings, "; ");
      add(run, *side.run);
    }
    if (baseline != nullptr) run["baseline"] = baseline->name;
    const ScopeIndex old_scopes(baseline != nullptr ? &baseline->scopes : nullptr);
    for (const Scope& scope : side.scopes) {
      const Scope* const old = old_scopes.find(scope);
      for (const Quantity& quantity : scope.quantities) {
        Row row = run;
        row["kind"] = to_string(scope.kind);
        row["scope"] = scope.name;
        describe_value(quantity, row);
        describe_change(find_quantity(old, quantity.name), quantity, row);
        describe_quotients(old, scope, quantity, row);
        if (rulings.contains(&quantity)) row["gate"] = to_string(rulings[&quantity]);
        add(std::move(row), *side.run);
      }
    }
  }
  return grid;
}

}  // namespace harness
