#pragma once

#include <string>
#include <vector>

#include "harness/report/report.hpp"

/// The profiles of a report in the formats of other tools. Each throws Error if no run has what the
/// format needs.
namespace harness {

/// One profile, for callgrind_annotate, KCachegrind and Eclipse.
std::string render_callgrind(const Report& report, const RenderOptions& options);

/// A line for each call stack, with its self cost. With several runs, the label is the root frame.
std::string render_folded(const Report& report, const RenderOptions& options);

/// The timelines, for Chrome's trace viewer and Perfetto.
std::string render_trace(const Report& report, const RenderOptions& options);

/// A tracefile with the user's functions, lines and branches.
std::string render_lcov(const Report& report, const RenderOptions& options);

/// The runs that have a profile. Throws Error if there are none.
std::vector<const Run*> profiled_runs(const Report& report);

}  // namespace harness
