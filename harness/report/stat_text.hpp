#pragma once

#include <string>

#include "harness/report/stat_view.hpp"
#include "harness/report/table.hpp"

namespace harness {

/// The table that `stat` prints: title, counters and remarks. For an interval, only the counters.
std::string render_text(const StatView& view, const Painter& painter);

}  // namespace harness
