#pragma once

#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "harness/result/result.hpp"

/// Google Benchmark's JSON, as docs/reference/gbench-json.md describes it.
namespace harness {

/// The backend of a run that was read from a report which the library wrote.
inline constexpr std::string_view kGbenchBackend = "gbench";

/// The runs in the plain text of the file `path`, which may have a program's own output around and
/// between the benchmarks. Each benchmark is a region. There are none if the text holds no such
/// report. Throws Error for one that is malformed.
std::vector<Run> import_gbench(std::string_view text, const std::string& path);

/// A report of the runs, each with a name that no other has.
std::string export_gbench(const std::vector<std::pair<std::string, const Run*>>& runs);

}  // namespace harness
