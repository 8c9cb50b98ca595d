#pragma once

#include "harness/analysis/size/diff.hpp"
#include "harness/report/size/size_view.hpp"
#include "harness/result/result.hpp"

namespace harness {

/// The totals of the two runs, the `top` largest changes with the sum of the rest, and warnings.
Document view_of(const Result& result, const SizeDiff& diff, size_t top);

/// The columns name, file, old, new and delta: every row, or the `top` largest changes and the
/// rest.
Grid diff_rows(const SizeDiff& diff, size_t top);

/// What either run and the comparison warn of.
std::vector<std::string> diff_warnings(const Result& result, const SizeDiff& diff);

}  // namespace harness
