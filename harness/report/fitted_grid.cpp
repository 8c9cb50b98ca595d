#include <algorithm>
#include <numeric>

#include "harness/base/lists.hpp"
#include "harness/report/grid.hpp"

namespace harness {
namespace {

constexpr size_t kColumnGap = 2;
constexpr size_t kMinTextWidth = 32;

/// A name says most at its start, and a path at its end.
std::string shortened(const std::string& text, size_t width, bool keeps_start) {
  if (shown_width(text) <= width || text.size() <= width) return text;
  const auto is_inside_letter = [&](size_t place) {
    return (static_cast<unsigned char>(text[place]) & 0xc0U) == 0x80U;
  };
  const size_t room = width - 3;
  size_t head = keeps_start ? room - room / 4 : 0;
  size_t tail = text.size() - (room - head);
  while (head > 0 && is_inside_letter(head)) --head;
  while (tail < text.size() && is_inside_letter(tail)) ++tail;
  return text.substr(0, head) + "..." + text.substr(tail);
}

/// The width that each column may take: those with text give way, the widest first.
std::vector<size_t> fitted_widths(const Grid& grid, size_t width) {
  std::vector<size_t> widths =
      transformed(grid.headings, [&](const Grid::Heading& heading) { return heading.text.size(); });
  for (const std::vector<Cell>& row : grid.rows) {
    for (size_t index = 0; index < row.size(); ++index) {
      widths[index] = std::min(width, std::max(widths[index], shown_width(row[index].text)));
    }
  }
  while (std::accumulate(widths.begin(), widths.end(), kColumnGap * widths.size()) > width) {
    const auto widest = std::max_element(widths.begin(), widths.end());
    if (*widest <= kMinTextWidth) break;
    --*widest;
  }
  return widths;
}

}  // namespace

std::string render_wrapped(const Grid& grid, const Painter& painter, size_t width) {
  const size_t room = fitted_widths(grid, width).back();
  Table table(transformed(grid.headings, column_for));
  for (std::vector<Cell> row : grid.rows) {
    const Cell prose = row.back();
    for (std::string& line : wrapped(prose.text, room)) {
      row.back() = {std::move(line), prose.style};
      table.add(row);
      row.assign(row.size(), {});
    }
  }
  return table.render(painter);
}

std::string render_shortened(Grid grid, const Painter& painter, size_t width) {
  const std::vector<size_t> widths = fitted_widths(grid, width);
  for (std::vector<Cell>& row : grid.rows) {
    for (size_t index = 0; index < row.size(); ++index) {
      const bool is_name = index == 0 && grid.headings[0].text != "file";
      row[index].text = shortened(row[index].text, widths[index], is_name);
    }
  }
  return render_grid(grid, painter);
}

}  // namespace harness
