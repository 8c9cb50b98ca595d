#include "harness/analysis/size/sheet.hpp"

#include <algorithm>

#include "harness/base/cells.hpp"
#include "harness/base/text.hpp"

namespace harness {
namespace {

constexpr std::string_view kSeparators = ",;\t|";

std::string cleaned(std::string_view cell) {
  constexpr std::string_view kHardSpace = "\u00a0";
  for (size_t size = 0; size != cell.size();) {
    size = cell.size();
    cell = trim(cell);
    if (cell.starts_with(kHardSpace)) cell.remove_prefix(kHardSpace.size());
    if (cell.ends_with(kHardSpace)) cell.remove_suffix(kHardSpace.size());
  }
  // Two ways to tell a spreadsheet that a cell is text.
  if (cell.size() > 2 && cell.starts_with("=\"") && cell.ends_with('"')) {
    return std::string(cell.substr(2, cell.size() - 3));
  }
  return std::string(cell.substr(cell.starts_with('\'') ? 1 : 0));
}

SheetRow split_row(std::string_view line, char separator) {
  Cells cells = split_cells(line, {&separator, 1});
  SheetRow row{.cells = std::move(cells.texts), .is_cut = cells.is_cut};
  for (std::string& cell : row.cells) cell = cleaned(cell);
  while (!row.cells.empty() && row.cells.back().empty()) row.cells.pop_back();
  return row;
}

/// The one that parts the most of the first lines into several cells.
char separator_of(const std::vector<std::string_view>& lines) {
  constexpr size_t kSample = 200;
  constexpr size_t kSeveral = 4;
  char best = kSeparators[0];
  size_t most = 0;
  for (const char separator : kSeparators) {
    size_t count = 0;
    for (size_t index = 0; index < std::min(lines.size(), kSample); ++index) {
      if (split_row(lines[index], separator).cells.size() >= kSeveral) ++count;
    }
    // C++ names hold commas, so another separator that does as well is the true one.
    if (count >= most && count != 0) best = separator;
    most = std::max(most, count);
  }
  return best;
}

}  // namespace

std::vector<SheetRow> read_sheet(std::string_view text) {
  if (text.ends_with('\x1a')) text.remove_suffix(1);
  const std::vector<std::string_view> lines = split(text, '\n');
  const char separator = separator_of(lines);
  std::vector<SheetRow> rows;
  for (size_t index = 0; index < lines.size(); ++index) {
    SheetRow row = split_row(lines[index], separator);
    // A spreadsheet that expected another separator keeps a whole line in one cell.
    if (row.cells.size() == 1 && !row.is_cut) row = split_row(std::string(row.cells[0]), ',');
    row.line = index + 1;
    if (!row.cells.empty()) rows.push_back(std::move(row));
  }
  return rows;
}

std::optional<uint64_t> whole_number(std::string_view cell) {
  if (const size_t point = cell.find_last_of(".,");
      point != std::string_view::npos && cell.size() - point - 1 != 3 && point + 1 < cell.size() &&
      cell.find_first_not_of('0', point + 1) == std::string_view::npos) {
    cell = cell.substr(0, point);
  }
  return parse_number<uint64_t>(ungrouped_digits(cell).value_or(""));
}

}  // namespace harness
