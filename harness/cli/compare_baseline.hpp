#pragma once

#include <vector>

#include "harness/cli/compare_plan.hpp"

namespace harness::cli {

/// Says how each entry is to be counted. What the options leave open is taken from the saved run
/// that it will be compared with, so that the two are alike. Throws Error if a gate would compare
/// two targets that nobody asked for.
void choose_counting(const CompareOptions& options, std::vector<Entry>& entries);

}  // namespace harness::cli
