#include <algorithm>
#include <functional>
#include <map>

#include "harness/report/history/history_view.hpp"
#include "harness/report/html/parts.hpp"

namespace harness::html {
namespace {

/// A relative line starts at 100, and again after each value that is unlike the one before.
Data trend_line(const std::string& name, const Trend& trend, bool is_relative) {
  double start = 0;
  const auto point_data = [&](const Trend::Point& point) {
    const Movement& movement = point.movement;
    const bool is_apart = movement.kind == Movement::Kind::Unlike;
    const double value = *point.quantity.counter.value;
    if (is_apart || start == 0) start = value;
    const bool has_changed = movement.kind == Movement::Kind::Changed && movement.ratio;
    return Data::row({uint64_t{point.step}, is_relative ? 100 * value / start : value,
                      point_text(trend, point, Charset::Unicode) +
                          (has_changed ? " (" + growth_text(*movement.ratio) + ")" : ""),
                      matters(movement), is_apart});
  };
  return Data::object({{"name", name},
                       {"source", source_text(trend.points.back().quantity.counter)},
                       {"points", Data::list(trend.points, point_data)}});
}

/// The first has the trends that moved most. Each other has one quantity of one scope.
std::vector<Data> history_plots(const History& history) {
  constexpr size_t kOverviewLines = 7;
  const std::vector<std::string>& series = history.sequence.series;
  std::vector<std::pair<double, const Trend*>> ranked;
  for (const Trend& trend : history.trends) {
    double most = magnitude_of(trend.overall);
    for (const Trend::Point& point : trend.points)
      most = std::max(most, magnitude_of(point.movement));
    ranked.emplace_back(most, &trend);
  }
  std::ranges::stable_sort(ranked, std::greater(), [](const auto& each) { return each.first; });

  std::vector<Data> overview;
  std::vector<std::pair<std::string, const Trend*>> firsts;
  std::map<std::string, std::vector<Data>> lines;
  for (const auto& [most, trend] : ranked) {
    const std::string title = trend->scope.name + ": " + quantity_text(*trend);
    const std::string& run = series[trend->series];
    const std::string suffix = series.size() > 1 ? ", " + run : "";
    if (overview.size() < kOverviewLines)
      overview.push_back(trend_line(title + suffix, *trend, true));
    if (!lines.contains(title)) firsts.emplace_back(title, trend);
    lines[title].push_back(trend_line(run, *trend, false));
  }
  std::vector<Data> plots;
  if (ranked.size() > 1) {
    plots.push_back(Data::object({{"title", "The largest changes"},
                                  {"yTitle", "per cent of the first value"},
                                  {"lines", overview}}));
  }
  for (const auto& [title, trend] : firsts) {
    plots.push_back(Data::object({{"title", title},
                                  {"yTitle", title},
                                  {"unit", trend->points.back().quantity.counter.unit},
                                  {"lines", lines.at(title)}}));
  }
  return plots;
}

}  // namespace

Data history_data(const History& history) {
  constexpr HistoryExtent kExtent{.rows = SIZE_MAX, .changes = 20, .steps = SIZE_MAX};
  const Document document = history_document(history, kExtent, Charset::Unicode);
  const auto step_data = [](const HistoryStep& step) {
    return Data::object({{"text", step.name}, {"hint", step_text(step)}});
  };
  return Data::object({{"title", document.title},
                       {"method", document.method},
                       {"steps", Data::list(history.sequence.steps, step_data)},
                       {"plots", history_plots(history)},
                       {"parts", Data::list(document.parts, part_data)}});
}

}  // namespace harness::html
