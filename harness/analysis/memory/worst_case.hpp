#pragma once

#include "harness/result/memory_detail.hpp"

namespace harness {

/// Adds the numbers of a static worst case to those that were observed, if any were.
/// `are_named` says that the user chose the roots; the figure is then theirs alone.
void add_worst_case(const StaticStack& worst, bool are_named, Run& run);

}  // namespace harness
