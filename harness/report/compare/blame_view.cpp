#include "harness/report/compare/blame_view.hpp"

#include <algorithm>
#include <cmath>
#include <set>
#include <tuple>

#include "harness/analysis/compare/function_changes.hpp"
#include "harness/analysis/compare/selection.hpp"
#include "harness/base/text.hpp"
#include "harness/report/figures.hpp"

namespace harness {
namespace {

bool has_functions(const Scope* scope) {
  return scope != nullptr && scope->region != nullptr && !scope->region->functions.empty();
}

bool is_on_region_cost(const Check& check) {
  return check.scope->region != nullptr &&
         (is_sum(*check.quantity) || event_of(*check.quantity) == "ipc");
}

/// Whether the baseline's functions can be set against the run's.
bool has_old_functions(const Check& check) {
  const Scope* const old = check.baseline_scope;
  return has_functions(old) && (check.per == Per::Total || divisor_of(old, check.per) != nullptr);
}

std::vector<ShareChange> blamed_in(const Check& check) {
  const auto divisor = [&](const Scope* scope) {
    const Quantity* const count = divisor_of(scope, check.per);
    return count != nullptr ? *count->counter.value : 1;
  };
  const Sums none;
  return share_changes(has_old_functions(check) ? check.baseline_scope->region->functions : none,
                       divisor(check.baseline_scope), check.scope->region->functions,
                       divisor(check.scope));
}

Cell share_cell(double growth) {
  return {(growth > 0 ? "+" : "") + decimal_text(growth, decimals_for(growth)),
          growth > 0 ? Style::Caution : Style::Good};
}

void add_blame(const Check& check, bool names_run, Grid& grid) {
  constexpr size_t kMaxFunctions = 5;
  const bool is_compared = has_old_functions(check);
  const size_t first_row = grid.rows.size();
  const auto add = [&](std::string before, std::string after, Cell change, Cell name) {
    const bool is_first = grid.rows.size() == first_row;
    add_row(grid, {{{"run"}, {is_first && names_run ? check.side->name : ""}},
                   {{"scope"}, {is_first ? check.scope->name : ""}},
                   {{"baseline", true}, {is_compared ? std::move(before) : ""}},
                   {{"value", true}, {std::move(after)}},
                   {{"change", true}, is_compared ? std::move(change) : Cell{}},
                   {{""}, {is_first ? per_text(check.per, *check.side->run) : ""}},
                   {{"function"}, std::move(name)}});
  };
  const std::vector<ShareChange> changes = blamed_in(check);
  if (changes.empty()) return add("", "", {}, {"[none ran other instructions]", Style::Faint});
  double rest = 0;
  for (size_t index = 0; index < changes.size(); ++index) {
    const ShareChange& change = changes[index];
    if (index >= kMaxFunctions) {
      rest += change.growth;
      continue;
    }
    const int decimals = decimals_for(change.growth);
    add(change.before ? decimal_text(*change.before, decimals) : "new",
        change.after ? decimal_text(*change.after, decimals) : "gone", share_cell(change.growth),
        {brief_name(std::string(change.name))});
  }
  if (changes.size() <= kMaxFunctions) return;
  add("", is_compared ? "" : decimal_text(rest, decimals_for(rest)), share_cell(rest),
      {"[" + with_commas(changes.size() - kMaxFunctions) + " more]", Style::Faint});
}

}  // namespace

bool can_blame(const Check& check) {
  return is_on_region_cost(check) && has_functions(check.scope) &&
         (check.limit->kind == Limit::Kind::Fixed || has_old_functions(check));
}

Document::Part blame_part(const std::vector<const Check*>& checks, size_t most) {
  const bool names_runs = std::ranges::any_of(
      checks, [&](const Check* check) { return check->side != checks.front()->side; });
  Document::Part part;
  std::set<std::tuple<const Scope*, Per>> seen;
  bool lacks_record = false;
  for (const Check* check : checks) {
    if (can_blame(*check)) {
      if (seen.emplace(check->scope, check->per).second && seen.size() <= most)
        add_blame(*check, names_runs, part.grid);
    } else if (is_on_region_cost(*check) && ran_in_engine(*check->side->run)) {
      lacks_record = lacks_record || has_functions(check->scope) ||
                     has_functions(check->baseline_scope) ||
                     is_by_clock(check->baseline_side, *check->side);
    }
  }
  drop_empty_columns(part.grid);
  if (!part.grid.rows.empty()) part.title = "Functions to blame, by their own instructions (exact)";
  if (seen.size() > most)
    part.notes.push_back("--all shows those of " + plural(seen.size() - most, "more region"));
  if (lacks_record) {
    part.notes.emplace_back(
        "to see the functions to blame, measure both sides with compare or profile, or with stat "
        "-d");
  }
  return part;
}

std::string brief_blame(const Check& check) {
  const std::vector<ShareChange> changes =
      can_blame(check) ? blamed_in(check) : std::vector<ShareChange>();
  if (changes.empty()) return "";
  // What moved the other way, as a function that was inlined does, is not to blame.
  const ShareChange* worst = find_first(changes, [&](const ShareChange& change) {
    return (change.growth < 0) == check.limit->is_floor;
  });
  if (worst == nullptr) worst = &changes.front();
  const std::string amount =
      has_old_functions(check) ? share_cell(worst->growth).text : decimal_text(worst->growth, 2);
  return brief_name(std::string(worst->name)) + " (" + amount + ")";
}

}  // namespace harness
