#include "harness/analysis/size/diff_limits.hpp"

#include <algorithm>

#include "harness/analysis/size/diff_names.hpp"
#include "harness/analysis/size/diff_totals.hpp"
#include "harness/base/text.hpp"
#include "harness/binary/symbol_name.hpp"

namespace harness {
namespace {

/// Under the name of the result file too, which `compare` knows it by.
Quantity quantity_of(Counter counter) {
  const std::string name = "size." + counter.name;
  if (counter.name == "instructions") counter.name = "static_instructions";
  return {.name = name, .counter = std::move(counter), .uncertainty = Uncertainty{}};
}

Scope scope_of(const std::string& name, const DiffAmount& amount) {
  Counter size = counted("size", amount.size, Source::Exact, "bytes");
  Counter instructions = amount.instructions
                             ? counted("instructions", *amount.instructions, Source::Exact)
                             : unsupported("instructions", "none were counted", "");
  if (amount.is_guess) size.bound = instructions.bound = Bound::Neither;
  return {Scope::Kind::Function, name, false, {quantity_of(size), quantity_of(instructions)}};
}

bool has_name(const DiffRow& row, const std::string& name) {
  if (row.name == name || (!row.is_symbol && row.name.ends_with("/" + name))) return true;
  return row.is_symbol &&
         ((contains(row.name, name) && contains(row.name, "(") && plain_name(row.name) == name) ||
          std::any_of(
              row.other_names.begin(), row.other_names.end(), [&](const std::string& other) {
                return other == name || (other.starts_with("_Z") && names_symbol(name, other));
              }));
}

/// NAME, or FILE:NAME for one of several.
bool is_named(const DiffRow& row, const std::string& scope) {
  if (has_name(row, scope)) return true;
  const size_t colon = scope.find(':');
  if (colon == std::string::npos) return false;
  const std::string file = scope.substr(0, colon);
  const auto parts = static_cast<size_t>(std::count(file.begin(), file.end(), '/')) + 1;
  return (file == "function" || common_tail(file, row.file) == parts) &&
         has_name(row, scope.substr(colon + 1));
}

std::vector<const DiffRow*> rows_named(const std::vector<SizeDiff>& diffs,
                                       const std::string& scope) {
  std::vector<const DiffRow*> rows;
  for (size_t index = 0; index < diffs.size() && rows.empty(); ++index) {
    for (const DiffRow& row : diffs[index].rows) {
      if (is_named(row, scope)) rows.push_back(&row);
    }
  }
  return rows;
}

void add_scope(Side& side, Scope scope) {
  if (find_scope(side.scopes, scope) == nullptr) side.scopes.push_back(std::move(scope));
}

/// The gate suggests the scopes that it has for a name that it lacks.
void add_near_rows(Side& side, const SizeDiff& diff, const std::string& scope) {
  std::vector<std::string> names;
  names.reserve(diff.rows.size());
  for (const DiffRow& row : diff.rows) names.push_back(row.name);
  const std::vector<std::string> near = near_names(scope, names);
  for (const DiffRow& row : diff.rows) {
    if (row.after && std::find(near.begin(), near.end(), row.name) != near.end()) {
      add_scope(side, scope_of(row.name, *row.after));
    }
  }
}

Side side_of(const Run& run, const std::string& name, const std::vector<Counter>& totals) {
  Scope program{.name = "total"};
  for (const Counter& total : totals) program.quantities.push_back(quantity_of(total));
  for (const Counter& other : run.size) {
    if (find_counter(totals, other.name) == nullptr && other.name != "static_instructions") {
      program.quantities.push_back(quantity_of(other));
    }
  }
  return {.run = &run, .name = name, .scopes = {program}};
}

}  // namespace

DiffTrial trial_of(const Result& result, const std::vector<SizeDiff>& diffs,
                   const std::vector<Limit>& limits) {
  const DiffTotals totals = totals_of(result, diffs.at(0));
  Side before = side_of(result.runs.at(0), "old", totals.before);
  Side after = side_of(result.runs.at(1), "new", totals.after);
  before.is_baseline = before.is_reference = true;
  after.baseline = 0;
  std::vector<Limit> spread;
  for (const Limit& limit : limits) {
    const std::vector<const DiffRow*> rows =
        limit.scope ? rows_named(diffs, *limit.scope) : std::vector<const DiffRow*>{};
    if (rows.empty()) spread.push_back(limit);
    if (rows.empty() && limit.scope) add_near_rows(after, diffs.front(), *limit.scope);
    for (const DiffRow* row : rows) {
      // Namesakes need scopes of their own.
      const std::string name = row->file.empty() ? row->name : row->file + ":" + row->name;
      if (row->before) add_scope(before, scope_of(name, *row->before));
      if (row->after) add_scope(after, scope_of(name, *row->after));
      spread.push_back(limit);
      spread.back().scope = "function:" + name;
    }
  }
  return {{{std::move(before), std::move(after)}}, std::move(spread)};
}

}  // namespace harness
