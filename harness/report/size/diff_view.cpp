
#include <algorithm>
#include <functional>
#include <span>

#include "harness/analysis/size/diff_totals.hpp"
#include "harness/base/rounding.hpp"
#include "harness/base/text.hpp"
#include "harness/report/figures.hpp"
#include "harness/report/grid.hpp"
#include "harness/report/size/size_view.hpp"

namespace harness {
namespace {

std::string total_text(const Counter& counter) {
  if (!counter.value) return "unknown";
  return (counter.bound == Bound::None ? "" : "~") + whole_text(*counter.value);
}

std::string label_of(const std::string& total, const SizeDiff& diff) {
  if (total == "size") return diff.is_functions_only ? "all functions" : "text + data + bss";
  return total == "ram" ? "RAM" : total;
}

Document::Part totals_part(const Result& result, const SizeDiff& diff) {
  Document::Part part{"", {{{""}, {"old", true}, {"new", true}, {"change", true}, {"", true}}}};
  const DiffTotals totals = totals_of(result, diff);
  for (size_t index = 0; index < totals.before.size(); ++index) {
    const Counter& before = totals.before[index];
    const Counter& after = totals.after[index];
    if (!before.value && !after.value) continue;
    std::vector<Cell> row = {
        {label_of(before.name, diff)}, {total_text(before)}, {total_text(after)}, {}, {}};
    if (before.value && after.value) {
      row[3] = change_cell(nearest_count(*before.value), nearest_count(*after.value));
      if (*before.value != 0 && *before.value != *after.value)
        row[4] = {growth_text(*after.value / *before.value)};
    }
    part.grid.rows.push_back(std::move(row));
  }
  return part;
}

std::string amount_text(const std::optional<DiffAmount>& amount) {
  return amount ? (amount->is_guess ? "~" : "") + with_commas(amount->size) : "-";
}

Cell instructions_cell(const DiffRow& row) {
  if ((row.before && !row.before->instructions) || (row.after && !row.after->instructions))
    return {};
  const auto count = [](const std::optional<DiffAmount>& amount) {
    return amount ? amount->instructions.value_or(0) : 0;
  };
  return {change_cell(count(row.before), count(row.after)).text};
}

std::vector<HeadedCell> cells_of(const DiffRow& row, Style style = Style::Plain) {
  const char* const state = !row.before ? "added" : !row.after ? "removed" : "";
  return {{{"name"}, {row.name, style}},
          {{"change", true}, change_cell(row.old_size(), row.new_size())},
          {{"old", true}, {amount_text(row.before)}},
          {{"new", true}, {amount_text(row.after)}},
          {{"instructions", true}, instructions_cell(row)},
          {{""}, {state}},
          {{"file"}, {row.file, Style::Faint}}};
}

/// The changed rows, of which the first `top` are the largest changes, in their own order.
std::vector<const DiffRow*> changed_rows(const SizeDiff& diff, size_t top) {
  std::vector<const DiffRow*> rows;
  for (const DiffRow& row : diff.rows) {
    if (row.growth() != 0) rows.push_back(&row);
  }
  std::ranges::stable_sort(rows, std::greater(), [](const DiffRow* row) {
    return std::max(row->old_size(), row->new_size()) - std::min(row->old_size(), row->new_size());
  });
  std::sort(rows.begin(), rows.begin() + static_cast<std::ptrdiff_t>(std::min(top, rows.size())));
  return rows;
}

/// One row with the sums of these.
DiffRow rest_of(std::span<const DiffRow* const> rows) {
  DiffAmount before;
  DiffAmount after;
  for (const DiffRow* row : rows) {
    before.size += row->old_size();
    after.size += row->new_size();
  }
  return {.name = "[" + plural(rows.size(), "more row") + "]", .before = before, .after = after};
}

Document::Part rows_part(std::span<const DiffRow* const> rows, size_t top) {
  Document::Part part{"What changed, in bytes"};
  bool has_guess = false;
  for (const DiffRow* row : rows.first(std::min(top, rows.size()))) {
    add_row(part.grid, cells_of(*row));
    if (!row->remarks.empty()) part.notes.push_back(row->name + ": " + join(row->remarks, "; "));
    has_guess =
        has_guess || (row->before && row->before->is_guess) || (row->after && row->after->is_guess);
  }
  if (rows.size() > top) add_row(part.grid, cells_of(rest_of(rows.subspan(top)), Style::Faint));
  if (has_guess) part.notes.emplace_back("~ marks a guess: no symbol gives the size.");
  drop_empty_columns(part.grid);
  return part;
}

}  // namespace

std::vector<std::string> diff_warnings(const Result& result, const SizeDiff& diff) {
  std::vector<std::string> warnings = diff.warnings;
  const auto has = [](const Run& run, const std::string& warning) {
    return std::find(run.warnings.begin(), run.warnings.end(), warning) != run.warnings.end();
  };
  for (const Run& run : result.runs) {
    for (const std::string& warning : run.warnings) {
      const bool is_common = has(result.runs[0], warning) && has(result.runs[1], warning);
      add_once(warnings, is_common ? warning : run.label + ": " + warning);
    }
  }
  return warnings;
}

Document view_of(const Result& result, const SizeDiff& diff, size_t top) {
  Document view{
      .title = "From " + result.runs[0].label + " (old) to " + result.runs[1].label + " (new)",
      .parts = {totals_part(result, diff)},
      .warnings = diff_warnings(result, diff),
      .layout = Document::Layout::Inventory};
  if (const std::vector<const DiffRow*> rows = changed_rows(diff, top); rows.empty()) {
    view.parts[0].notes.emplace_back("No row changed.");
  } else {
    view.parts.push_back(rows_part(rows, top));
  }
  return view;
}

Grid diff_rows(const SizeDiff& diff, size_t top) {
  Grid grid{{{"name"}, {"file"}, {"old", true}, {"new", true}, {"delta", true}}};
  const auto add = [&](const DiffRow& row) {
    grid.rows.push_back({{row.name},
                         {row.file},
                         {std::to_string(row.old_size())},
                         {std::to_string(row.new_size())},
                         {std::to_string(row.growth())}});
  };
  if (top >= diff.rows.size()) {
    std::for_each(diff.rows.begin(), diff.rows.end(), add);
    return grid;
  }
  std::vector<const DiffRow*> shown = changed_rows(diff, top);
  shown.resize(std::min(top, shown.size()));
  std::vector<const DiffRow*> rest;
  for (const DiffRow& row : diff.rows)
    std::ranges::binary_search(shown, &row) ? add(row) : rest.push_back(&row);
  add(rest_of(rest));
  return grid;
}

}  // namespace harness
