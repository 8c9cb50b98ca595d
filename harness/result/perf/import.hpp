#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "harness/result/result.hpp"

namespace harness {

/// The backend of a run that was read from perf's output. Unlike harness, perf counts the kernel's
/// work too unless an event's name says otherwise.
inline constexpr std::string_view kPerfStatBackend = "perf-stat";

/// The runs in the plain text of `perf stat -x` or `-j`, without labels; none if it is not that.
/// Throws Error, with the line, for output of perf that cannot be read rightly.
std::vector<Run> import_perf_stat(std::string_view text, const std::string& path);

}  // namespace harness
