#include <array>

#include "harness/report/figures.hpp"
#include "harness/report/html/parts.hpp"

namespace harness::html {

Data cell_data(const Cell& cell) {
  constexpr std::array<std::string_view, 6> kStyles = {"",     "bold",    "faint",
                                                       "good", "caution", "bad"};
  if (cell.style == Style::Plain) return cell.text;
  return Data::row({cell.text, kStyles.at(static_cast<size_t>(cell.style))});
}

Data part_data(const Document::Part& part) {
  const auto heading = [](const Grid::Heading& each) {
    return Data::object({{"text", each.text}, {"isNumber", each.is_number}});
  };
  const auto row = [](const std::vector<Cell>& cells) { return Data::list(cells, cell_data); };
  return Data::object({{"title", part.title},
                       {"source", part.source},
                       {"headings", Data::list(part.grid.headings, heading)},
                       {"rows", Data::list(part.grid.rows, row)},
                       {"notes", part.notes}});
}

std::string counter_text(const Counter& counter) {
  return counter.value ? value_text({.name = counter.name, .counter = counter}, Charset::Unicode)
                       : "-";
}

std::string source_text(const Counter& counter) {
  std::string source(to_string(counter.source));
  if (!counter.value || counter.bound == Bound::None) return source;
  if (counter.bound == Bound::Neither) return source + ", approximate";
  return source + ", " + std::string(to_string(counter.bound)) + " bound";
}

}  // namespace harness::html
