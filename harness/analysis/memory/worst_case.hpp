#pragma once

#include "harness/model/memory_detail.hpp"

namespace harness {

/// Adds the numbers of a static worst case to those that were observed, if any were.
void add_worst_case(const StaticStack& worst, Run& run);

}  // namespace harness
