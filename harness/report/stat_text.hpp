#pragma once

#include <string>
#include <vector>

#include "harness/report/stat_view.hpp"
#include "harness/report/table.hpp"

namespace harness {

/// The table that `stat` prints: title, counters and remarks. For an interval, only the counters.
std::string render_text(const StatView& view, const Painter& painter);

/// A line for each remark, after `prefix`.
std::string render_remarks(const std::vector<Remark>& remarks, std::string_view prefix,
                           const Painter& painter);

}  // namespace harness
