#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

/// Rows of cells, as a program wrote them or a spreadsheet saved them again.
namespace harness {

struct SheetRow {
  size_t line = 0;
  std::vector<std::string> cells;  ///< trimmed, and up to the last that is not empty
  bool is_cut = false;             ///< a quote is still open at its end
};

/// The rows of plain text that are not empty. Commas, semicolons, tabs or bars may part the cells.
std::vector<SheetRow> read_sheet(std::string_view text);

/// The whole number in "1234", "1,234", "1.234", "1 234", "1'234" or "1234.00". A point before
/// three digits is taken to group them, so the caller needs a second witness for what is not plain.
std::optional<uint64_t> whole_number(std::string_view cell);

}  // namespace harness
