#include "harness/report/table.hpp"

#include <algorithm>
#include <array>

#include "harness/base/text.hpp"

namespace harness {
namespace {

size_t shown_width(std::string_view text) {
  const std::string shown = printable(text);
  return static_cast<size_t>(std::count_if(shown.begin(), shown.end(), [](unsigned char byte) {
    return (byte & 0xc0U) != 0x80;  // not the continuation of a character
  }));
}

}  // namespace

std::string Painter::paint(std::string_view text, Style style) const {
  constexpr std::array<std::string_view, 6> kCodes = {"", "1", "2", "32", "33", "31"};
  if (!colour_ || style == Style::Plain || text.empty()) return printable(text);
  return "\x1b[" + std::string(kCodes.at(static_cast<size_t>(style))) + "m" + printable(text) +
         "\x1b[0m";
}

std::string Table::render(const Painter& painter) const {
  std::vector<size_t> widths;
  widths.reserve(columns_.size());
  for (const Column& column : columns_) widths.push_back(column.least_width);
  for (const auto& [row, is_heading] : rows_) {
    for (size_t index = 0; index < row.size() && !is_heading; ++index) {
      widths.at(index) = std::max(widths.at(index), shown_width(row[index].text));
    }
  }

  std::string text;
  for (const auto& [row, is_heading] : rows_) {
    std::string line;
    for (size_t index = 0; index < row.size(); ++index) {
      if (is_heading) line += painter.paint(row[index].text, row[index].style);
      if (is_heading || widths[index] == 0) continue;
      const size_t padding = widths[index] - shown_width(row[index].text);
      const bool right = columns_[index].align == Column::Right;
      line.append(columns_[index].gap + (right ? padding : 0), ' ');
      line += painter.paint(row[index].text, row[index].style);
      line.append(right ? 0 : padding, ' ');
    }
    text += line.substr(0, line.find_last_not_of(' ') + 1) + "\n";
  }
  return text;
}

}  // namespace harness
