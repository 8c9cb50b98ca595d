#pragma once

#include "harness/analysis/compare/gate.hpp"
#include "harness/report/markup.hpp"

namespace harness {

/// The view of a comparison for programs: a row for each quantity of each scope of each run, with
/// numbers in full, and one row for a run that failed.
Grid rows_of(const Comparison& comparison, const Verdict& verdict);

}  // namespace harness
