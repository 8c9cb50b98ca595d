#pragma once

#include <vector>

#include "harness/analysis/size/diff.hpp"
#include "harness/result/result.hpp"

namespace harness {

/// The totals of the old and the new run, each with the same names in the same order: text, data,
/// bss, size, flash, ram and instructions. "size" is the sum of the rows, and the only one besides
/// instructions that a list of functions has.
struct DiffTotals {
  std::vector<Counter> before;
  std::vector<Counter> after;
};
DiffTotals totals_of(const Result& result, const SizeDiff& diff);

}  // namespace harness
