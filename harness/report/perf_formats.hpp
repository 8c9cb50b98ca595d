#pragma once

#include <string>
#include <string_view>

#include "harness/report/report.hpp"

/// The counters as `perf stat -x` and `-j` print them, each with its source after perf's fields.
namespace harness {

/// The rows of every run of a report, with the headers that let `compare` read them back.
std::string render_perf_csv(const Report& report, const RenderOptions& options);
std::string render_perf_json(const Report& report, const RenderOptions& options);

std::string render_perf_csv(const StatView& view, std::string_view separator);
std::string render_perf_json(const StatView& view, std::string_view header = "");

/// The RunHeader that makes those rows a whole run again. `view` is that of `run`.
std::string perf_header(const Run& run, const StatView& view);

}  // namespace harness
