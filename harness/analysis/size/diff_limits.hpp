#pragma once

#include <vector>

#include "harness/analysis/compare/comparison.hpp"
#include "harness/analysis/compare/limit.hpp"
#include "harness/analysis/size/diff.hpp"

namespace harness {

/// What apply_limits needs to judge two builds.
struct DiffTrial {
  Comparison comparison;
  std::vector<Limit> limits;  ///< one that names several rows comes once for each
};

/// The two runs of `result` with their totals, and with the rows of `diffs` that the limits name:
/// each name is looked up in the first that has it. A row and the whole have the quantities "size"
/// and "instructions".
DiffTrial trial_of(const Result& result, const std::vector<SizeDiff>& diffs,
                   const std::vector<Limit>& limits);

}  // namespace harness
