#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace harness {

enum class Style { Plain, Bold, Faint, Good, Caution, Bad };

/// The columns that `text` takes on a terminal, once it is made safe.
size_t shown_width(std::string_view text);

/// `text` folded between words into lines of `width` columns; the first has `more_at_first` more.
std::vector<std::string> wrapped(std::string_view text, size_t width, size_t more_at_first = 0);

/// Makes text safe for a terminal, and colours it if asked to.
class Painter {
 public:
  explicit Painter(bool colour) : colour_(colour) {}
  [[nodiscard]] std::string paint(std::string_view text, Style style) const;

 private:
  bool colour_;
};

struct Cell {
  std::string text;
  Style style = Style::Plain;
};

/// Rows of text in aligned columns. A column with no text in any row takes no room.
class Table {
 public:
  struct Column {
    enum Align { Left, Right } align = Left;
    size_t gap = 2;  ///< spaces before it
    size_t min_width = 0;
  };

  explicit Table(std::vector<Column> columns) : columns_(std::move(columns)) {}
  Table(Table&&) = default;
  Table& operator=(Table&&) = default;

  /// A row may have fewer cells than there are columns; one with none is a blank line.
  void add(std::vector<Cell> row) { add_view(own_.emplace_back(std::move(row))); }

  /// The same without a copy. The cells must outlast the table.
  void add_view(std::span<const Cell> row) { rows_.push_back({row, false}); }

  /// A line whose cells follow one another and take no part in the columns.
  void add_heading(std::vector<Cell> cells) {
    rows_.push_back({own_.emplace_back(std::move(cells)), true});
  }

  [[nodiscard]] std::string render(const Painter& painter) const;

 private:
  struct Row {
    std::span<const Cell> cells;
    bool is_heading;
  };

  std::vector<Column> columns_;
  std::vector<Row> rows_;
  std::vector<std::vector<Cell>> own_;
};

}  // namespace harness
