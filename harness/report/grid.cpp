#include "harness/report/grid.hpp"

#include <algorithm>
#include <cctype>
#include <utility>

#include "harness/base/lists.hpp"
#include "harness/base/text.hpp"

namespace harness {

std::string csv_field(std::string_view raw, bool is_number, std::string_view separator) {
  std::string text = printable(raw);
  const size_t first = text.find_first_not_of(' ');
  if (!is_number && first != std::string::npos && text.find_first_of("=+-@") == first)
    text.insert(0, "'");
  // Where the list separator is a semicolon, a spreadsheet starts a cell there.
  const bool splits =
      separator.empty() ? text.find_first_of(",;") != std::string::npos : contains(text, separator);
  if (!splits && !contains(text, "\"")) return text;
  std::string field = "\"";
  for (const char letter : text) field.append(letter == '"' ? 2 : 1, letter);
  return field + "\"";
}

std::string markdown_text(std::string_view text) {
  const std::string line = printable(text);
  std::string escaped;
  for (size_t index = 0; index < line.size(); ++index) {
    const std::string_view letter = std::string_view(line).substr(index, 1);
    const std::string_view rest = std::string_view(line).substr(index);
    // An underscore inside a word, as in x86_64, is no emphasis.
    const auto is_plain = [&](size_t place) {
      return place < line.size() && std::isalnum(static_cast<unsigned char>(line[place])) != 0;
    };
    if (letter == "<") {
      escaped += "&lt;";
    } else if (letter == "&") {
      escaped += "&amp;";
    } else if ((letter == "@" || letter == "#") && is_plain(index + 1)) {
      escaped += "\\" + std::string(letter) + "&#8203;";  // GitHub links these even when escaped
    } else {
      const bool is_markup =
          contains("\\`*[]|~$#>", letter) || rest.starts_with("://") ||
          (letter == "_" && !(index > 0 && is_plain(index - 1) && is_plain(index + 1)));
      escaped += (is_markup ? "\\" : "") + std::string(letter);
    }
  }
  return escaped;
}

void drop_empty_columns(Grid& grid) {
  for (size_t column = grid.headings.size(); column-- > 0;) {
    if (std::ranges::any_of(
            grid.rows, [&](const std::vector<Cell>& row) { return !row[column].text.empty(); })) {
      continue;
    }
    const auto offset = static_cast<std::ptrdiff_t>(column);
    grid.headings.erase(grid.headings.begin() + offset);
    for (std::vector<Cell>& row : grid.rows) row.erase(row.begin() + offset);
  }
}

void add_row(Grid& grid, std::vector<HeadedCell> cells) {
  grid.rows.emplace_back().reserve(cells.size());
  for (auto& [heading, cell] : cells) {
    if (grid.rows.size() == 1) grid.headings.push_back(std::move(heading));
    grid.rows.back().push_back(std::move(cell));
  }
}

std::string render_grid(const Grid& grid, const Painter& painter) {
  Table table(transformed(grid.headings, column_for));
  table.add(transformed(grid.headings, [](auto& each) { return Cell{each.text, Style::Faint}; }));
  for (const std::vector<Cell>& row : grid.rows) table.add_view(row);
  return table.render(painter);
}

std::string render_markdown(const Grid& grid) {
  std::string text = "|";
  std::string rule = "|";
  for (const Grid::Heading& heading : grid.headings) {
    text += " " + markdown_text(heading.text) + " |";
    rule += heading.is_number ? "--:|" : ":--|";
  }
  text += "\n" + rule + "\n";
  for (const std::vector<Cell>& row : grid.rows) {
    text += "|";
    for (const Cell& cell : row) {
      const char* const mark = cell.style == Style::Bad && !cell.text.empty() ? "**" : "";
      text.append(" ").append(mark).append(markdown_text(cell.text)).append(mark).append(" |");
    }
    text += "\n";
  }
  return text;
}

std::string render_csv(const Grid& grid) {
  std::vector<std::string> fields = transformed(
      grid.headings, [&](const Grid::Heading& heading) { return csv_field(heading.text, false); });
  std::string text = join(fields, ",") + "\n";
  for (const std::vector<Cell>& row : grid.rows) {
    for (size_t index = 0; index < fields.size(); ++index) {
      fields[index] = csv_field(row.at(index).text, grid.headings[index].is_number);
    }
    text += join(fields, ",") + "\n";
  }
  return text;
}

}  // namespace harness
