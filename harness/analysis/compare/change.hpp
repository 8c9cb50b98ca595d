#pragma once

#include <optional>
#include <vector>

#include "harness/analysis/compare/comparable.hpp"

namespace harness {

/// How a quantity differs from the baseline's.
struct Change {
  std::optional<double> ratio;  ///< absent if the baseline is 0, or the units differ
  Bound bound = Bound::None;    ///< of the ratio

  /// The 95% confidence interval of the difference has 0 in it. Never so for exact values.
  bool is_noise = false;
  double margin = 0;  ///< half the width of that interval

  std::vector<Difference> unlike;
};

/// Both quantities must have values.
Change change_of(const Quantity& baseline, const Quantity& quantity);

}  // namespace harness
