#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "harness/result/result.hpp"

namespace harness {

/// The runs in the plain text of `perf stat -x` or `-j`, without labels; none if it is not that.
/// Throws Error, with the line, for output of perf that cannot be read rightly.
std::vector<Run> import_perf_stat(std::string_view text, const std::string& path);

/// The runs in the plain text of `--format csv` from stat, compare or report; none if it is not
/// that. Throws Error, with the line, for a table that cannot be read rightly.
std::vector<Run> import_table(std::string_view text, const std::string& path);

}  // namespace harness
