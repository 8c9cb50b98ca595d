#pragma once

#include "harness/analysis/compare/comparison.hpp"
#include "harness/report/html/page_data.hpp"

namespace harness::html {

/// The inventory and its overview; null if the run has none.
Data size_data(const Run& run);

/// What grew from the baseline of a side to it; null unless both have an inventory. If the
/// baseline has none, and runs are not paired, the first side that has one stands in.
Data size_changes_data(const Comparison& comparison, const Side& side);

}  // namespace harness::html
