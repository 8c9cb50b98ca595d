#pragma once

#include <string>
#include <string_view>

#include "harness/report/report.hpp"
#include "harness/report/stat/stat_view.hpp"

/// The counters of a run as text, and as `perf stat -x` and `-j` print them.
namespace harness {

/// The table that `stat` prints: title, counters and remarks. For an interval, only the counters.
std::string render_text(const StatView& view, const Painter& painter);

/// The rows of every run of a report, with the headers that let `compare` read them back.
/// They are JSON unless the options have a separator.
std::string render_perf(const Report& report, const RenderOptions& options);

std::string render_perf_csv(const StatView& view, std::string_view separator);
std::string render_perf_json(const StatView& view, std::string_view header = "");

/// The RunHeader that makes those rows a whole run again. `view` is that of `run`.
std::string perf_header(const Run& run, const StatView& view);

}  // namespace harness
