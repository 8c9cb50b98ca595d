#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <span>

#include "harness/base/text.hpp"
#include "harness/report/compare/compare_view.hpp"

namespace harness {
namespace {

using Group = FigureColumn::Group;

constexpr size_t kIndent = 2;
constexpr size_t kGap = 2;
constexpr size_t kMinBar = 8;
constexpr size_t kMaxBar = 20;
constexpr std::string_view kNoise = "noise";

/// The widths of the parts of a column's figures.
struct Shape {
  size_t value = 0;
  size_t value_marks = 0;
  size_t interval = 0;
  size_t ratio = 0;
  size_t ratio_marks = 0;
  size_t noise = 0;
  bool has_bar = false;
};

size_t spaced(size_t width) { return width == 0 ? 0 : width + 1; }

/// A column's last mark hangs into the gap after it.
size_t overhang(const Shape& shape) {
  return shape.ratio_marks != 0 && shape.noise == 0 && !shape.has_bar ? 1 : 0;
}

/// What stands before the last digit of the ratio, or else of the value: headings end there.
size_t heading_width(const Shape& shape) {
  return shape.ratio == 0
             ? shape.value
             : shape.value + shape.value_marks + spaced(shape.interval) + spaced(shape.ratio);
}

/// What stands after that, with bars of the length `bar`.
size_t tail_width(const Shape& shape, size_t bar) {
  return (shape.ratio == 0 ? shape.value_marks + spaced(shape.interval) : 0) + shape.ratio_marks +
         spaced(shape.noise) + (shape.has_bar ? spaced(bar) : 0);
}

void widen(const FigureColumn& column, Shape& shape) {
  size_t words = 0;
  for (const Figure& figure : column.figures) {
    if (figure.is_unavailable) {
      words = std::max(words, shown_width(figure.value.text + figure.value_marks));
      continue;
    }
    shape.value = std::max(shape.value, shown_width(figure.value.text));
    shape.value_marks = std::max(shape.value_marks, shown_width(figure.value_marks));
    shape.interval = std::max(shape.interval, shown_width(figure.interval));
    shape.ratio = std::max(shape.ratio, shown_width(figure.ratio.text));
    shape.ratio_marks = std::max(shape.ratio_marks, shown_width(figure.ratio_marks));
    if (figure.is_noise) shape.noise = kNoise.size();
    shape.has_bar = shape.has_bar || figure.bar;
  }
  const size_t heading = std::max(
      {words, shown_width(column.title), column.group == Group::Mix ? 0 : column.source.size()});
  if (heading > heading_width(shape)) shape.value += heading - heading_width(shape);
}

/// Anything above 0 has a bar that can be seen.
std::string bar_text(double part, size_t width, Charset charset) {
  constexpr std::array<std::string_view, 8> kEighths = {"", "▏", "▎", "▍", "▌", "▋", "▊", "▉"};
  const size_t steps = charset == Charset::Unicode ? kEighths.size() : 1;
  const size_t length =
      std::max<size_t>(part > 0 ? 1 : 0,
                       static_cast<size_t>(std::lround(part * static_cast<double>(width * steps))));
  std::string bar;
  for (size_t count = 0; count < length / steps; ++count)
    bar += charset == Charset::Unicode ? "█" : "#";
  return bar + std::string(kEighths.at(length % steps));
}

std::string without_trailing_space(std::string line) {
  line.erase(line.find_last_not_of(' ') + 1);
  return line + "\n";
}

/// Columns that stand side by side.
using Panel = std::span<const FigureColumn>;

/// The first column, and those after it that are of the same series and group.
Panel first_series_of(Panel panel) {
  const auto other = std::ranges::find_if(panel, [&](const FigureColumn& each) {
    return each.series != panel.front().series || each.group != panel.front().group;
  });
  return {panel.begin(), other};
}

class TableWriter {
 public:
  TableWriter(const CompareView& view, const Painter& painter, size_t width)
      : view_(view), painter_(painter), width_(width) {}

  std::string write(const ScopeView& scope) {
    name_width_ = 0;
    for (const ScopeView::Row& row : scope.rows)
      name_width_ = std::max(name_width_, shown_width(row.name));
    if (!scope.subject.empty()) name_width_ = std::min(name_width_, width_ * 2 / 5);
    shapes_.clear();
    for (const FigureColumn& column : scope.columns) widen(column, shapes_[&column]);
    for (Panel rest = scope.columns; !rest.empty();) {
      const Panel series = first_series_of(rest);
      const size_t name = shown_width(series.front().series);
      shapes_[series.data()].value += name - std::min(name, series_width(series, 0));
      rest = rest.subspan(series.size());
    }
    std::string text = painter_.paint(scope.title, Style::Bold) + "\n";
    for (Panel rest = scope.columns; !rest.empty();) {
      const Panel panel = rest.first(columns_that_fit(rest));
      text += write_panel(scope, panel, rest.size() == scope.columns.size());
      rest = rest.subspan(panel.size());
    }
    if (!scope.rest.empty())
      text += std::string(kIndent, ' ') + painter_.paint(scope.rest, Style::Faint) + "\n";
    return text + "\n";
  }

 private:
  [[nodiscard]] size_t gap_before(const FigureColumn& column, Panel panel) const {
    if (&column == panel.data()) return kGap;
    if (column.group == Group::Mix && column.title != Mix::kClasses.front()) return 1;
    return kGap - overhang(shapes_.at(&column - 1));
  }

  [[nodiscard]] size_t width_of(Panel panel, size_t bar) const {
    size_t width = kIndent + name_width_;
    for (const FigureColumn& column : panel) {
      const Shape& shape = shapes_.at(&column);
      width += gap_before(column, panel) + heading_width(shape) + tail_width(shape, bar);
    }
    return width;
  }

  [[nodiscard]] size_t series_width(Panel series, size_t bar) const {
    return width_of(series, bar) - kIndent - name_width_ - kGap;
  }

  /// All if they do; else a table is divided after its costs, between series if it can be, and
  /// never within the mix.
  [[nodiscard]] size_t columns_that_fit(Panel rest) const {
    if (width_of(rest, kMinBar) <= width_) return rest.size();
    size_t count = 1;
    while (count < rest.size() && rest[count].group == rest.front().group &&
           (rest.front().group == Group::Mix ||
            width_of(rest.first(count + 1), kMinBar / 2) <= width_)) {
      ++count;
    }
    size_t whole = first_series_of(rest).size();
    while (whole < count && whole + first_series_of(rest.subspan(whole)).size() <= count)
      whole += first_series_of(rest.subspan(whole)).size();
    return std::min(count, whole);
  }

  [[nodiscard]] std::string right(const Cell& cell, size_t width) const {
    return std::string(width - std::min(width, shown_width(cell.text)), ' ') +
           painter_.paint(cell.text, cell.style);
  }

  [[nodiscard]] std::string left(const Cell& cell, size_t width) const {
    return painter_.paint(cell.text, cell.style) +
           std::string(width - std::min(width, shown_width(cell.text)), ' ');
  }

  [[nodiscard]] std::string figure_text(const Figure& figure, const Shape& shape,
                                        size_t bar) const {
    if (figure.is_unavailable) {
      return right({figure.value.text + figure.value_marks, Style::Faint}, heading_width(shape)) +
             std::string(tail_width(shape, bar), ' ');
    }
    std::string text =
        right(figure.value, shape.value) +
        left({figure.value_marks, Style::Faint}, shape.value_marks) +
        right({figure.interval, Style::Faint}, spaced(shape.interval)) +
        right(figure.ratio, spaced(shape.ratio)) +
        left({figure.ratio_marks, Style::Faint}, shape.ratio_marks) +
        right({std::string(figure.is_noise ? kNoise : ""), Style::Faint}, spaced(shape.noise));
    if (shape.has_bar)
      text += " " + left({bar_text(figure.bar.value_or(0), bar, view_.charset)}, bar);
    return text;
  }

  /// The name of each series over its columns, with a rule to their end.
  [[nodiscard]] std::string series_line(Panel panel, size_t bar) const {
    std::string line(kIndent + name_width_, ' ');
    for (Panel rest = panel; !rest.empty();) {
      const Panel series = first_series_of(rest);
      const std::string& name = series.front().series;
      std::string rule;
      for (size_t at = shown_width(name); at < series_width(series, bar); ++at)
        rule += rule.empty() ? " " : view_.charset == Charset::Unicode ? "─" : "-";
      line += std::string(gap_before(series.front(), panel), ' ') +
              painter_.paint(name, Style::Bold) + painter_.paint(rule, Style::Faint);
      rest = rest.subspan(series.size());
    }
    return without_trailing_space(line);
  }

  [[nodiscard]] std::string headings(Panel panel, size_t bar) const {
    std::string titles(kIndent + name_width_, ' ');
    std::string sources = titles;
    for (const FigureColumn& column : panel) {
      const Shape& shape = shapes_.at(&column);
      const size_t before = gap_before(column, panel) + heading_width(shape);
      const std::string after(tail_width(shape, bar), ' ');
      titles += right({column.title, Style::Bold}, before) + after;
      if (column.group != Group::Mix) {
        sources += right({column.source, Style::Faint}, before) + after;
      } else if (column.title == Mix::kClasses.front()) {
        sources += std::string(gap_before(column, panel), ' ') +
                   painter_.paint("share of instructions, " + column.source, Style::Faint);
      }
    }
    return without_trailing_space(titles) + without_trailing_space(sources);
  }

  /// A run without figures is named in the first panel only.
  [[nodiscard]] std::string write_panel(const ScopeView& scope, Panel panel, bool is_first) const {
    size_t bar = kMaxBar;
    while (bar > kMinBar / 2 && width_of(panel, bar) > width_) --bar;
    std::string text = panel.front().series.empty() ? "" : series_line(panel, bar);
    text += headings(panel, bar);
    for (size_t index = 0; index < scope.rows.size(); ++index) {
      const ScopeView::Row& row = scope.rows[index];
      std::string line = std::string(kIndent, ' ') + left({row.name}, name_width_);
      // A name is never shortened, since a limit needs it whole.
      if (shown_width(row.name) > name_width_ && row.absence.text.empty())
        line += "\n" + std::string(kIndent + name_width_, ' ');
      bool has_figures = false;
      for (const FigureColumn& column : panel) {
        // What has vanished still has the figure of its baseline.
        if (!row.absence.text.empty() && column.figures[index].value.text.empty()) break;
        has_figures = has_figures || !column.figures[index].value.text.empty();
        line += std::string(gap_before(column, panel), ' ') +
                figure_text(column.figures[index], shapes_.at(&column), bar);
      }
      line += std::string(kGap, ' ') + left(row.absence, 0);
      if (is_first || has_figures) text += without_trailing_space(line);
    }
    return text;
  }

  const CompareView& view_;
  const Painter& painter_;
  size_t width_;
  size_t name_width_ = 0;
  std::map<const FigureColumn*, Shape> shapes_;
};

/// `text` after `lead`, folded between words and indented below it.
std::string folded(const std::string& lead, const std::string& text, size_t width,
                   const Painter& painter) {
  const size_t indent = std::max(shown_width(lead), kIndent);
  std::vector<std::string> lines =
      wrapped(text, width - std::min(width, indent), indent - shown_width(lead));
  for (std::string& line : lines) line = painter.paint(line, Style::Faint);
  return painter.paint(lead, Style::Faint) + join(lines, "\n" + std::string(indent, ' ')) + "\n";
}

}  // namespace

std::string render_text(const CompareView& view, const Painter& painter, size_t width) {
  std::string text;
  TableWriter writer(view, painter, width);
  for (const ScopeView& scope : view.scopes) text += writer.write(scope);
  for (const Document::Part& part : view.changes) text += render_text(part, painter) + "\n";
  if (!view.key.empty()) text += folded("", view.key, width, painter);
  for (const Footnote& note : view.footnotes)
    text += folded(note.mark + " ", note.text, width, painter);
  for (const std::string& method : view.methods) text += folded("", method, width, painter);
  for (const std::string& note : view.notes) text += folded("note: ", note, width, painter);
  return text + render_problems(view, painter, "");
}

std::string render_problems(const CompareView& view, const Painter& painter,
                            const std::string& prefix) {
  return render_text(remarks_of(Remark::Kind::Warning, view.warnings), painter, prefix) +
         render_text(remarks_of(Remark::Kind::Failure, view.failures), painter, prefix);
}

std::string render_text(const GateView& view, const Painter& painter) {
  return painter.paint(view.headline.text, view.headline.style) + "\n" +
         render_text(view.checks, painter) + render_text(view.blame, painter) +
         render_text(view.remarks, painter);
}

}  // namespace harness
