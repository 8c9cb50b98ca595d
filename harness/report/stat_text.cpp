#include "harness/report/stat_text.hpp"

#include <fmt/core.h>

#include <cmath>

#include "harness/base/text.hpp"

namespace harness {
namespace {

using Column = Table::Column;

std::string format_value(const CounterRow& row) {
  if (!row.value) return "-";
  if (row.unit.empty()) return with_commas(static_cast<uint64_t>(std::round(*row.value)));
  const auto hundredths = static_cast<uint64_t>(std::round(*row.value * 100));
  return fmt::format("{}.{:02}", with_commas(hundredths / 100), hundredths % 100);
}

std::string format_deviation(const CounterRow& row) {
  if (!row.deviation_percent) return "";
  const double percent = *row.deviation_percent;
  return percent > 0 && percent < 0.005 ? "± <0.01%" : fmt::format("± {:.2f}%", percent);
}

Cell source_cell(const CounterRow& row) {
  const std::string source(to_string(row.source));
  if (!row.value) return {source, Style::Faint};
  if (row.bound == Bound::Neither) return {"approximate", Style::Caution};
  if (row.bound != Bound::None)
    return {fmt::format("{} bound", to_string(row.bound)), Style::Caution};
  if (row.source == Source::Scaled) {
    return {fmt::format("{} from {:.1f}%", source, row.percent_running), Style::Caution};
  }
  return {source, Style::Good};
}

std::vector<Cell> cells_of(const CounterRow& row, const StatView& view) {
  const Style style = row.value ? Style::Plain : Style::Faint;
  std::vector<Cell> cells = {
      {view.interval_end ? fmt::format("{:9.3f} s", *view.interval_end) : ""},
      {format_value(row), row.value ? Style::Bold : style},
      {row.value ? row.unit : ""},
      {format_deviation(row)},
      {row.name, style},
      source_cell(row)};
  if (row.metric) {
    cells.push_back({fmt::format(fmt::runtime(row.metric->is_percentage ? "{:.2f}%" : "{:.3f}"),
                                 row.metric->value)});
    cells.push_back({row.metric->unit, Style::Faint});
  }
  return cells;
}

}  // namespace

std::string render_remarks(const std::vector<Remark>& remarks, std::string_view prefix,
                           const Painter& painter) {
  std::string text;
  for (const Remark& remark : remarks) {
    const bool is_warning = remark.kind == Remark::Kind::Warning;
    const std::string_view label = is_warning                          ? "warning:"
                                   : remark.kind == Remark::Kind::Note ? "note:"
                                                                       : "unavailable:";
    text += fmt::format("{}{} {}\n", prefix,
                        painter.paint(label, is_warning ? Style::Caution : Style::Faint),
                        printable(remark.text));
  }
  return text;
}

std::string render_text(const StatView& view, const Painter& painter) {
  constexpr size_t kValueWidth = 15;  // keeps the tables of successive intervals in line
  Table table({{Column::Right, 0},
               {Column::Right, 2, kValueWidth},
               {Column::Left, 1},
               {Column::Left},
               {Column::Left},
               {Column::Left},
               {Column::Right},
               {Column::Left, 1}});
  for (const CounterRow& row : view.counters) table.add(cells_of(row, view));
  if (view.interval_end) return table.render(painter);

  if (!view.details.empty()) table.add({});
  for (const CounterRow& row : view.details) table.add(cells_of(row, view));
  return fmt::format("\n {}\n {}\n\n{}\n{}{}", painter.paint(view.subject, Style::Bold),
                     painter.paint(view.method, Style::Faint), table.render(painter),
                     render_remarks(view.remarks, " ", painter), view.remarks.empty() ? "" : "\n");
}

}  // namespace harness
