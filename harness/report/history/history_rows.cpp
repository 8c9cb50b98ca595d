#include <array>

#include "harness/report/history/history_view.hpp"

namespace harness {

Grid history_rows(const History& history) {
  constexpr std::array<const char*, 5> kMovements = {"first", "same", "changed", "unclear",
                                                     "unlike"};
  const std::vector<HistoryStep>& steps = history.sequence.steps;
  Grid grid{{{"step"},
             {"commit"},
             {"date"},
             {"subject"},
             {"run"},
             {"target"},
             {"status"},
             {"note"},
             {"kind"},
             {"scope"},
             {"quantity"},
             {"per"},
             {"value", true},
             {"unit"},
             {"source"},
             {"bound"},
             {"ci95", true},
             {"previous"},
             {"ratio", true}}};
  std::vector<std::vector<std::vector<Cell>>> by_step(steps.size());
  const auto add = [&](size_t index, size_t series, const std::vector<std::string>& rest) {
    const HistoryStep& step = steps[index];
    std::vector<Cell> row = {{step.name},
                             {fact_text(step.commit, fact::kHash)},
                             {fact_text(step.commit, fact::kDate)},
                             {fact_text(step.commit, fact::kTitle)},
                             {step.runs[series]->label},
                             {step.runs[series]->target}};
    row.reserve(grid.headings.size());
    for (const std::string& text : rest) row.push_back({text});
    row.resize(grid.headings.size());
    by_step[index].push_back(std::move(row));
  };
  for (size_t step = 0; step < steps.size(); ++step) {
    for (size_t series = 0; series < steps[step].runs.size(); ++series) {
      const Run* const run = steps[step].runs[series];
      if (const std::string gap = run != nullptr ? gap_of(history, *run) : ""; !gap.empty())
        add(step, series, {"gap", gap});
    }
  }
  for (const Trend& trend : history.trends) {
    std::string previous;
    for (const auto& [step, quantity, movement] : trend.points) {
      const Counter& counter = quantity.counter;
      const double margin = margin_of(quantity.uncertainty.value_or(Uncertainty{}));
      add(step, trend.series,
          {kMovements.at(static_cast<size_t>(movement.kind)), movement.reason,
           std::string(to_string(trend.scope.kind)), trend.scope.name, quantity.name,
           std::string(to_string(trend.per)), plain_number(*counter.value), counter.unit,
           std::string(to_string(counter.source)), std::string(to_string(counter.bound)),
           margin > 0 ? plain_number(margin) : "", previous,
           movement.ratio ? plain_number(*movement.ratio) : ""});
      previous = steps[step].name;
    }
  }
  for (auto& rows : by_step) {
    for (std::vector<Cell>& row : rows) grid.rows.push_back(std::move(row));
  }
  return grid;
}

}  // namespace harness
