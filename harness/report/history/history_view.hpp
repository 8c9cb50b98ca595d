#pragma once

#include <string>
#include <vector>

#include "harness/analysis/history/history.hpp"
#include "harness/report/document.hpp"
#include "harness/report/figures.hpp"

namespace harness {

/// How much of a history is shown.
struct HistoryExtent {
  size_t leaders = 10;  ///< of the steps that matter
  size_t rows = 10;     ///< of the changes from first to last
  size_t changes = 3;   ///< of one step
  size_t steps = 20;    ///< the latest at which something happened
};

/// The steps that matter, the change from first to last, and each step's changes.
Document history_document(const History& history, const HistoryExtent& extent, Charset charset);

/// A row for each value of each step, and one for each run that has none.
Grid history_rows(const History& history);

/// The warnings of the runs that gave values, each once, and what else casts doubt on the history.
std::vector<std::string> history_warnings(const History& history);

/// "1a2b3c4 (Its subject)".
std::string step_text(const HistoryStep& step);

/// "instructions/item".
std::string quantity_text(const Trend& trend);

/// "1,250", "12.5/item", "3.20 ms ±1.1%".
std::string point_text(const Trend& trend, const Trend::Point& point, Charset charset);

/// How far it moved up or down, as a part of the earlier value; 0 unless it is a change.
double magnitude_of(const Movement& movement);

/// Whether it is a change of at least 1%.
bool matters(const Movement& movement);

}  // namespace harness
