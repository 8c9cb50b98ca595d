#include "harness/report/history/history_view.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <limits>
#include <map>
#include <set>
#include <tuple>

#include "harness/base/text.hpp"

namespace harness {
namespace {

using MoveKind = Movement::Kind;

constexpr size_t kNamedSteps = 5;

std::string brief_subject(const HistoryStep& step) {
  const std::vector<std::string> lines = wrapped(fact_text(step.commit, fact::kTitle), 48);
  return lines.front() + (lines.size() > 1 ? "..." : "");
}

/// A point of a trend, which is not its first unless the scope is new.
struct Turn {
  const Trend* trend = nullptr;
  const Trend::Point* point = nullptr;
};

double magnitude_at(const Turn& turn) { return magnitude_of(turn.point->movement); }

bool has_risen(const Movement& movement) { return movement.ratio.value_or(2) > 1; }

Cell movement_cell(const Movement& movement, const Quantity& quantity) {
  if (movement.kind == MoveKind::First) return {"new", Style::Faint};
  if (movement.kind == MoveKind::Same) return {"=", Style::Faint};
  if (movement.kind == MoveKind::Unlike) return {"unlike", Style::Caution};
  if (movement.kind == MoveKind::Unclear) return {movement.reason, Style::Faint};
  const bool is_worse = has_risen(movement) != (event_of(quantity) == "ipc");
  return {movement.ratio ? growth_text(*movement.ratio) : "from 0", !matters(movement)
                                                                        ? Style::Plain
                                                                    : is_worse ? Style::Caution
                                                                               : Style::Good};
}

std::string per_suffix(const Trend& trend) {
  return trend.per == Per::Total ? "" : "/" + std::string(to_string(trend.per));
}

std::string measure_text(const Quantity& quantity) {
  return quantity.name + " (" + std::string(to_string(quantity.counter.source)) + ")";
}

class HistoryTables {
 public:
  HistoryTables(const History& history, const HistoryExtent& extent, Charset charset)
      : history_(history),
        steps_(history.sequence.steps),
        extent_(extent),
        charset_(charset),
        turns_(steps_.size()),
        remarks_(steps_.size()) {
    for (size_t step = 0; step < steps_.size(); ++step) add_gaps(step);
    for (const Trend& trend : history.trends) add_turns(trend);
    for (std::vector<Turn>& turns : turns_)
      std::ranges::stable_sort(turns, std::greater(), magnitude_at);
  }

  [[nodiscard]] std::string method() const {
    const std::string order =
        history_.sequence.is_by_date ? "in the order of their commits" : "in the order given";
    return (measures_.size() == 1 ? *measures_.begin() + ", " : "") + order;
  }

  [[nodiscard]] Document::Part steps_that_matter() const {
    std::vector<size_t> chosen;
    for (size_t step = 0; step < steps_.size(); ++step) {
      if (!turns_[step].empty() && matters(turns_[step].front().point->movement))
        chosen.push_back(step);
    }
    const size_t all = chosen.size();
    std::ranges::stable_sort(chosen, std::greater(),
                             [&](size_t step) { return magnitude_at(turns_[step].front()); });
    chosen.resize(std::min(all, extent_.leaders));
    std::ranges::sort(chosen);
    Document::Part part{"Steps that matter, each with its largest change"};
    for (const size_t step : chosen) {
      const auto others =
          std::ranges::count_if(turns_[step],
                                [](const Turn& turn) { return matters(turn.point->movement); }) -
          1;
      add_step_row(part.grid, steps_[step].name, brief_subject(steps_[step]), turns_[step].front(),
                   others > 0 ? "and " + with_commas(static_cast<uint64_t>(others)) + " more" : "");
    }
    if (all == 0) part.notes.emplace_back("No step shows a change of 1% or more.");
    if (all > chosen.size())
      part.notes.push_back("Smaller changes of 1% or more: " + plural(all - chosen.size(), "step") +
                           ".");
    for (const auto& [lead, steps] : doubts_) {
      const auto name = [&](size_t step) { return steps_[step].name; };
      part.notes.push_back(lead + some_of(transformed(steps, name), kNamedSteps) + ".");
    }
    if (!unclear_.empty()) {
      part.notes.push_back("Some differences are not shown as changes (" + join(unclear_, ", ") +
                           ").");
    }
    if (history_.gate) {
      for (const auto& [limit, rulings] : history_.gate->rulings())
        note_breach(*limit, rulings, part);
    }
    return part;
  }

  [[nodiscard]] Document::Part first_to_last() const {
    std::vector<const Trend*> trends;
    for (const Trend& trend : history_.trends) {
      if (trend.points.size() > 1) trends.push_back(&trend);
    }
    std::ranges::stable_sort(trends, std::greater(),
                             [](const Trend* trend) { return magnitude_of(trend->overall); });
    Document::Part part{trends.empty() ? "" : "From first to last"};
    for (size_t index = 0; index < std::min(trends.size(), extent_.rows); ++index) {
      const Trend& trend = *trends[index];
      const Trend::Point& first = trend.points.front();
      const Trend::Point& last = trend.points.back();
      const bool is_whole = first.step == 0 && last.step + 1 == steps_.size();
      std::vector<HeadedCell> cells = cells_of(&trend, &first, &last, trend.overall);
      cells.push_back({{""},
                       {is_whole ? "" : steps_[first.step].name + " to " + steps_[last.step].name,
                        Style::Faint}});
      add_row(part.grid, std::move(cells));
    }
    note_more(trends.size(), part);
    return part;
  }

  [[nodiscard]] Document::Part each_step() const {
    Document::Part part{"Each step"};
    const auto is_quiet = [&](size_t step) {
      return !starts_.contains(step) && turns_[step].empty() && remarks_[step].empty();
    };
    size_t start = steps_.size();
    for (size_t shown = 0; start > 0 && shown < extent_.steps;) {
      if (!is_quiet(--start)) ++shown;
    }
    for (size_t step = start; step < steps_.size(); ++step) {
      const size_t first = step;
      while (is_quiet(step) && step + 1 < steps_.size() && is_quiet(step + 1)) ++step;
      if (step > first) {
        add_step_row(part.grid, plural(step - first + 1, "step"), "up to " + steps_[step].name, {},
                     calm_text());
      } else {
        add_step(step, part.grid);
      }
    }
    if (start > 0) part.notes.push_back(plural(start, "earlier step") + "; --all shows them");
    return part;
  }

 private:
  [[nodiscard]] const char* calm_text() const {
    return unclear_.empty() ? "no change" : "no clear change";
  }

  [[nodiscard]] std::string in_series(size_t series, const std::string& text) const {
    const std::vector<std::string>& names = history_.sequence.series;
    return names.size() == 1 ? text : names[series] + ": " + text;
  }

  [[nodiscard]] bool has_values(size_t step, size_t series) const {
    const Run* const run = steps_[step].runs[series];
    return run != nullptr && gap_of(history_, *run).empty();
  }

  /// Then any of those may have made a change.
  [[nodiscard]] bool has_commits_between(size_t earlier, size_t step) const {
    const std::string hash = fact_text(steps_[earlier].commit, fact::kHash);
    const std::string parent = fact_text(steps_[step].commit, fact::kParent);
    return earlier + 1 < step || (!parent.empty() && parent != hash &&
                                  fact_text(steps_[step].commit, fact::kHash) != hash);
  }

  void add_gaps(size_t step) {
    for (size_t series = 0; series < steps_[step].runs.size(); ++series) {
      const Run* const run = steps_[step].runs[series];
      if (run == nullptr || has_values(step, series)) continue;
      remarks_[step].push_back(
          {in_series(series, "no numbers: " + gap_of(history_, *run)), Style::Bad});
      doubts_["No numbers: "].insert(step);
    }
  }

  void add_turns(const Trend& trend) {
    size_t next = 0;  // the first step that is not yet accounted for
    const auto first_with_values = [&](size_t end) {
      while (next < end && !has_values(next, trend.series)) ++next;
      return next < end;
    };
    const auto note_loss = [&](size_t end) {
      if (!first_with_values(end)) return;
      remarks_[next].push_back(
          {in_series(trend.series, describe(trend.scope) + " has no " + quantity_text(trend)),
           Style::Caution});
    };
    for (const Trend::Point& point : trend.points) {
      measures_.insert(measure_text(point.quantity));
      const Movement& movement = point.movement;
      if (movement.kind != MoveKind::First) note_loss(point.step);
      if (movement.kind == MoveKind::Changed ||
          (movement.kind == MoveKind::First && first_with_values(point.step))) {
        turns_[point.step].push_back({&trend, &point});
      } else if (movement.kind == MoveKind::First) {
        starts_.insert(point.step);
      } else if (movement.kind == MoveKind::Unlike) {
        if (said_.emplace(point.step, trend.series, movement.reason).second) {
          remarks_[point.step].push_back(
              {in_series(trend.series, "not compared: " + movement.reason), Style::Caution});
        }
        doubts_["Not comparable with the step before: "].insert(point.step);
      } else if (movement.kind == MoveKind::Unclear) {
        add_once(unclear_, movement.reason);
      }
      next = point.step + 1;
    }
    note_loss(steps_.size());
  }

  /// With a null trend the cells are empty.
  [[nodiscard]] std::vector<HeadedCell> cells_of(const Trend* trend, const Trend::Point* earlier,
                                                 const Trend::Point* point,
                                                 const Movement& movement) const {
    std::vector<HeadedCell> cells = {{{"run"}},          {{"scope"}},       {{"quantity"}},
                                     {{"before", true}}, {{"after", true}}, {{"change", true}}};
    if (trend == nullptr) return cells;
    const std::vector<std::string>& series = history_.sequence.series;
    if (series.size() > 1) cells[0].cell = {series[trend->series]};
    cells[1].cell = {brief_name(trend->scope.name)};
    if (measures_.size() > 1) cells[2].cell = {measure_text(point->quantity)};
    if (earlier != nullptr) cells[3].cell = {point_text(*trend, *earlier, charset_)};
    cells[4].cell = {point_text(*trend, *point, charset_)};
    cells[5].cell = movement_cell(movement, point->quantity);
    return cells;
  }

  void add_step_row(Grid& grid, const std::string& name, const std::string& subject,
                    const Turn& turn, const std::string& note, Style style = Style::Faint) const {
    const bool has_earlier = turn.trend != nullptr && turn.point != turn.trend->points.data();
    const Trend::Point* const earlier = has_earlier ? turn.point - 1 : nullptr;
    std::vector<HeadedCell> cells = {{{"step"}, {name}}, {{"subject"}, {subject}}};
    append(cells, cells_of(turn.trend, earlier, turn.point,
                           turn.point != nullptr ? turn.point->movement : Movement()));
    const std::string since = has_earlier && has_commits_between(earlier->step, turn.point->step)
                                  ? "since " + steps_[earlier->step].name
                                  : "";
    cells.push_back({{""}, {since + (since.empty() || note.empty() ? "" : ", ") + note, style}});
    add_row(grid, std::move(cells));
  }

  void add_step(size_t step, Grid& grid) const {
    const size_t start = grid.rows.size();
    const auto add = [&](const Turn& turn, const Cell& note) {
      const bool is_first = grid.rows.size() == start;
      add_step_row(grid, is_first ? steps_[step].name : "",
                   is_first ? brief_subject(steps_[step]) : "", turn, note.text, note.style);
    };
    const std::vector<Cell>& remarks = remarks_[step];
    const std::vector<Turn>& turns = turns_[step];
    for (size_t index = 0; index < std::min(remarks.size(), extent_.changes); ++index)
      add({}, remarks[index]);
    for (size_t index = 0; index < std::min(turns.size(), extent_.changes); ++index)
      add(turns[index], {"", Style::Faint});
    if (const size_t rest = remarks.size() + turns.size() - (grid.rows.size() - start); rest > 0)
      add({}, {"and " + with_commas(rest) + " more", Style::Faint});
    if (grid.rows.size() == start)
      add({}, {starts_.contains(step) ? "first numbers" : calm_text(), Style::Faint});
  }

  /// Says at which step the limit broke, and whether it holds again.
  void note_breach(const Limit& limit, const std::vector<std::optional<Ruling>>& rulings,
                   Document::Part& part) const {
    const auto first = std::ranges::find(rulings, Ruling::Broke);
    if (first == rulings.end()) return;
    const auto step_at = [&](auto place) {
      return step_text(steps_[static_cast<size_t>(place - rulings.begin())]);
    };
    const auto breach_at = [&](auto place) {
      auto earliest = place;
      while (earliest != rulings.begin() && earliest[-1].value_or(Ruling::Held) != Ruling::Held)
        --earliest;
      const auto unjudged = static_cast<uint64_t>(place - earliest);
      return step_at(place) + (unjudged == 0 ? ""
                                             : ", or in the " + plural(unjudged, "step") +
                                                   " before it that could not be judged");
    };
    std::string text = "The limit " + quote(limit.text) + " broke at " + breach_at(first) + ".";
    const auto after_held = std::find(rulings.rbegin(), rulings.rend(), Ruling::Held).base();
    if (after_held > first) {
      text += " It held again at " + step_at(std::find(first, rulings.end(), Ruling::Held)) + ".";
      if (const auto again = std::find(after_held, rulings.end(), Ruling::Broke);
          again != rulings.end()) {
        text += " It last broke at " + breach_at(again) + ".";
      }
    }
    part.notes.push_back(text);
  }

  const History& history_;
  const std::vector<HistoryStep>& steps_;
  HistoryExtent extent_;
  Charset charset_;
  std::vector<std::vector<Turn>> turns_;    // of each step, the largest first
  std::vector<std::vector<Cell>> remarks_;  // of each step: what has no value, or no comparison
  std::set<std::tuple<size_t, size_t, std::string>> said_;
  std::map<std::string, std::set<size_t>> doubts_;  // the steps for the start of each note
  std::set<size_t> starts_{0};                      // the steps at which a series first has numbers
  std::set<std::string> measures_;
  std::vector<std::string> unclear_;  // why differences are not shown
};

}  // namespace

Document history_document(const History& history, const HistoryExtent& extent, Charset charset) {
  const HistoryTables tables(history, extent, charset);
  const std::vector<HistoryStep>& all = history.sequence.steps;
  Document document{
      .title = "History of " + plural(all.size(), "step") +
               (all.size() > 1 ? ", from " + all.front().name + " to " + all.back().name : ""),
      .method = tables.method(),
      .parts = {tables.steps_that_matter(), tables.first_to_last(), tables.each_step()},
      .warnings = history_warnings(history)};
  std::erase_if(document.parts, [](const Document::Part& part) { return part.title.empty(); });
  for (Document::Part& part : document.parts) drop_empty_columns(part.grid);
  return document;
}

std::vector<std::string> history_warnings(const History& history) {
  constexpr size_t kMaxTexts = 10;
  std::vector<std::string> warnings;
  if (!history.sequence.undated.empty()) {
    warnings.push_back(quote(history.sequence.undated) +
                       " records no commit, so the steps are not sorted by date");
  }
  for (const std::string& name : history.unmatched)
    warnings.push_back("no step has " + quote(name) + "; compare --format csv lists what one has");
  if (history.trends.empty() && history.unmatched.empty())
    warnings.emplace_back("no step has a cost to follow; --track names one");
  std::vector<std::string> texts;
  std::map<std::string, std::vector<std::string>> steps;
  for (const HistoryStep& step : history.sequence.steps) {
    for (const Run* run : step.runs) {
      if (run == nullptr || !gap_of(history, *run).empty()) continue;
      std::vector<std::string> own = run->warnings;
      append(own, cautions_about(nullptr, *run));
      for (const std::string& text : own) {
        std::vector<std::string>& names = steps[text];
        if (names.empty()) texts.push_back(text);
        if (names.empty() || names.back() != step.name) names.push_back(step.name);
      }
    }
  }
  for (size_t index = 0; index < std::min(texts.size(), kMaxTexts); ++index)
    warnings.push_back(some_of(steps[texts[index]], kNamedSteps) + ": " + texts[index]);
  if (texts.size() > kMaxTexts)
    warnings.push_back("the results hold " + plural(texts.size() - kMaxTexts, "more warning"));
  return warnings;
}

std::string step_text(const HistoryStep& step) {
  const std::string subject = brief_subject(step);
  return step.name + (subject.empty() ? "" : " (" + subject + ")");
}

std::string quantity_text(const Trend& trend) {
  return trend.points.front().quantity.name + per_suffix(trend);
}

std::string point_text(const Trend& trend, const Trend::Point& point, Charset charset) {
  const std::string interval = interval_text(point.quantity, charset);
  return value_text(point.quantity, charset) + per_suffix(trend) +
         (interval.empty() ? "" : " " + interval);
}

double magnitude_of(const Movement& movement) {
  if (movement.kind != MoveKind::Changed) return 0;
  return std::abs(movement.ratio.value_or(std::numeric_limits<double>::infinity()) - 1);
}

bool matters(const Movement& movement) {
  constexpr double kLeast = 0.01 - 1e-12;
  return magnitude_of(movement) >= kLeast;
}

}  // namespace harness
