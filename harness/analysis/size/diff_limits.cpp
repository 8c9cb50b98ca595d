#include "harness/analysis/size/diff_limits.hpp"

#include <algorithm>
#include <set>

#include "harness/analysis/compare/gate.hpp"
#include "harness/analysis/compare/selection.hpp"
#include "harness/analysis/size/diff_names.hpp"
#include "harness/analysis/size/diff_totals.hpp"
#include "harness/base/text.hpp"
#include "harness/binary/symbol_name.hpp"

namespace harness {
namespace {

/// Under the name of the result file too, which `compare` knows it by.
Quantity size_quantity(Counter counter) {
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
  return {Scope::Kind::Function, name, false, {size_quantity(size), size_quantity(instructions)}};
}

bool has_name(const DiffRow& row, const std::string& name) {
  if (row.name == name || (!row.is_symbol && row.name.ends_with("/" + name))) return true;
  if (!row.is_symbol) return false;
  if (contains(row.name, name) && contains(row.name, "(") && plain_name(row.name) == name)
    return true;
  return std::ranges::any_of(row.other_names, [&](const std::string& other) {
    return other == name || (other.starts_with("_Z") && names_symbol(name, other));
  });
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

/// Those of the first table that has any.
template <typename Test>
std::vector<const DiffRow*> rows_where(const std::vector<SizeDiff>& diffs, Test test) {
  std::vector<const DiffRow*> rows;
  for (size_t index = 0; index < diffs.size() && rows.empty(); ++index) {
    for (const DiffRow& row : diffs[index].rows) {
      if (test(row)) rows.push_back(&row);
    }
  }
  return rows;
}

std::vector<const DiffRow*> rows_named(const std::vector<SizeDiff>& diffs,
                                       const std::string& scope) {
  std::vector<const DiffRow*> rows =
      rows_where(diffs, [&](const DiffRow& row) { return is_named(row, scope); });
  for (const std::string& glob : globs_of(scope)) {
    if (!rows.empty()) break;
    rows = rows_where(diffs, [&](const DiffRow& row) {
      return matches_glob(glob, row.name) ||
             (row.is_symbol && contains(row.name, "(") && matches_glob(glob, plain_name(row.name)));
    });
  }
  return rows;
}

/// How many bytes of no known file or library were added, if `row` is one. Any may be its own.
uint64_t unowned_growth(const std::vector<SizeDiff>& diffs, const DiffRow& row) {
  if (row.is_symbol || row.name.starts_with('[')) return 0;
  uint64_t growth = 0;
  for (const SizeDiff& diff : diffs) {
    if (std::ranges::none_of(diff.rows, [&](const DiffRow& each) { return &each == &row; }))
      continue;
    for (const DiffRow& other : diff.rows) {
      if (other.name.starts_with("[unknown "))
        growth += static_cast<uint64_t>(std::max<int64_t>(other.growth(), 0));
    }
  }
  return growth;
}

/// The most that the row can have become.
Scope with_unowned(const std::string& name, DiffAmount amount, uint64_t unowned) {
  amount.size += unowned;
  Scope scope = scope_of(name, amount);
  Counter& size = scope.quantities.front().counter;
  size.bound = combine(size.bound, Bound::Upper);
  size.note = plural(unowned, "new byte") + " may be of any file; build with -g and give --map";
  return scope;
}

void drop_repeated_scopes(Side& side) {
  std::set<std::pair<Scope::Kind, std::string>> seen;
  std::erase_if(side.scopes,
                [&](const Scope& scope) { return !seen.emplace(scope.kind, scope.name).second; });
}

/// The gate suggests the scopes that it has for a name that it lacks.
void add_near_rows(Side& side, const SizeDiff& diff, const std::string& scope) {
  const std::vector<std::string> near = near_names(scope, transformed(diff.rows, &DiffRow::name));
  for (const DiffRow& row : diff.rows) {
    if (row.after && is_among(row.name, near))
      side.scopes.push_back(scope_of(row.name, *row.after));
  }
}

Side side_of(const Run& run, const std::string& name, const std::vector<Counter>& totals) {
  Scope program{.name = "total", .quantities = transformed(totals, size_quantity)};
  for (const Counter& other : run.size) {
    if (find_counter(totals, other.name) == nullptr && other.name != "static_instructions") {
      program.quantities.push_back(size_quantity(other));
    }
  }
  for (Quantity& each : program.quantities) each.is_outdated = has_old_meaning(run, each.name);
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
  std::vector<Limit> doubts;
  for (const Limit& limit : limits) {
    const std::vector<const DiffRow*> rows =
        limit.scope ? rows_named(diffs, *limit.scope) : std::vector<const DiffRow*>{};
    spread.push_back(limit);
    Limit doubt = limit;
    if (rows.empty() && limit.scope) add_near_rows(after, diffs.front(), *limit.scope);
    for (const DiffRow* row : rows) {
      // Namesakes need scopes of their own.
      const std::string name = row->file.empty() ? row->name : row->file + ":" + row->name;
      if (row->before) before.scopes.push_back(scope_of(name, *row->before));
      if (row->after) after.scopes.push_back(scope_of(name, *row->after));
      spread.back().functions.insert(name);
      const uint64_t unowned = unowned_growth(diffs, *row);
      if (unowned == 0 || !row->after || limit.accepts_bound) continue;
      const std::string wider = name + " at most";
      if (row->before) before.scopes.push_back(scope_of(wider, *row->before));
      after.scopes.push_back(with_unowned(wider, *row->after, unowned));
      doubt.functions.insert(wider);
    }
    if (!doubt.functions.empty()) doubts.push_back(std::move(doubt));
  }
  drop_repeated_scopes(before);
  drop_repeated_scopes(after);
  DiffTrial trial{{{std::move(before), std::move(after)}}, std::move(spread)};
  // A doubt must keep the gate from passing, but not from failing.
  if (!doubts.empty() && apply_limits(trial.comparison, trial.limits).ruling == Ruling::Held)
    trial.limits.insert(trial.limits.end(), doubts.begin(), doubts.end());
  return trial;
}

}  // namespace harness
