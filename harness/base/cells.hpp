#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

/// What the readers of tables share, since spreadsheets save those again.
namespace harness {

struct Cells {
  std::vector<std::string> texts;  ///< at least one; without their quotes, and trimmed
  bool is_cut = false;             ///< a quote is still open at the end
};

/// Splits at the separators that are outside quotes. What lies beyond the 16,384 columns of a
/// spreadsheet stays in the last cell.
Cells split_cells(std::string_view line, std::string_view separator);

/// The digits of a whole number, which may be grouped in threes or as in India, by one mark: a
/// point, a comma, an apostrophe or any kind of space.
std::optional<std::string> ungrouped_digits(std::string_view text);

bool is_digits(std::string_view text);

/// A number in any locale, up to 2^64. A last mark before exactly three digits groups them, where
/// it can.
std::optional<double> parse_local_number(const std::string& text);

}  // namespace harness
