#pragma once

#include "harness/analysis/compare/gate.hpp"
#include "harness/report/compare_view.hpp"
#include "harness/report/html/page_data.hpp"

namespace harness::html {

/// The tables, footnotes and notes of a comparison.
Data comparison_data(const CompareView& view);

/// Each scope that has an instruction mix, with its counts in each run; null if none has.
Data mix_data(const Comparison& comparison);

/// Null if no limit was given.
Data verdict_data(const Verdict* verdict);

}  // namespace harness::html
