#include "harness/report/table.hpp"

#include <unicode/uchar.h>

#include <algorithm>
#include <array>
#include <bit>

#include "harness/base/text.hpp"

namespace harness {
namespace {

/// The columns that a terminal gives a character: none to accents, two to East Asian ones and
/// emoji.
size_t width_of(uint32_t code) {
  constexpr uint32_t kFirstAccent = 0x300;
  if (code < kFirstAccent) return 1;
  const auto letter = static_cast<UChar32>(code);
  if ((U_GET_GC_MASK(letter) & (U_GC_MN_MASK | U_GC_ME_MASK | U_GC_CF_MASK)) != 0) return 0;
  const int width = u_getIntPropertyValue(letter, UCHAR_EAST_ASIAN_WIDTH);
  return width == U_EA_WIDE || width == U_EA_FULLWIDTH ? 2 : 1;
}

}  // namespace

size_t shown_width(std::string_view text) {
  if (std::ranges::all_of(text, [](char each) { return each >= ' ' && each <= '~'; }))
    return text.size();
  const std::string shown = printable(text);
  size_t width = 0;
  for (size_t index = 0; index < shown.size();) {
    const auto lead = static_cast<uint8_t>(shown[index++]);
    const int size = std::countl_one(lead);
    uint32_t code = lead & 0x7fU >> size;
    for (int more = 1; more < size; ++more)
      code = code << 6U | (static_cast<uint8_t>(shown[index++]) & 0x3fU);
    width += width_of(code);
  }
  return width;
}

std::vector<std::string> wrapped(std::string_view text, size_t width, size_t more_at_first) {
  std::vector<std::string> lines(1);
  for (const std::string_view word : split(text, ' ')) {
    const size_t room = lines.size() == 1 ? width + more_at_first : width;
    if (!lines.back().empty() && shown_width(lines.back()) + shown_width(word) >= room)
      lines.emplace_back();
    lines.back().append(lines.back().empty() ? "" : " ").append(word);
  }
  return lines;
}

std::string Painter::paint(std::string_view text, Style style) const {
  constexpr std::array<std::string_view, 6> kCodes = {"", "1", "2", "32", "33", "31"};
  if (!colour_ || style == Style::Plain || text.empty()) return printable(text);
  return "\x1b[" + std::string(kCodes.at(static_cast<size_t>(style))) + "m" + printable(text) +
         "\x1b[0m";
}

std::string Table::render(const Painter& painter) const {
  std::vector<size_t> widths = transformed(columns_, &Column::min_width);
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
