#pragma once

#include "harness/report/document.hpp"
#include "harness/result/result.hpp"

namespace harness::profile_view {

/// A row for each of the user's files, up to `most`, and the functions that never ran.
Document::Part coverage_part(const Run& run, size_t most);

/// What to do about a profile that has no lines.
std::string remedy_for_lines(const Run& run);

}  // namespace harness::profile_view
