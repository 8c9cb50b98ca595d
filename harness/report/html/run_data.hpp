#pragma once

#include "harness/analysis/compare/comparison.hpp"
#include "harness/report/html/page_data.hpp"

namespace harness::html {

/// How the run was made, and each number of the whole program.
Data about_data(const Side& side);

/// Null if the run has none.
Data regions_data(const Run& run);

/// Stack and heap; null if the run says nothing of them.
Data memory_data(const Run& run);

}  // namespace harness::html
