#pragma once

#include <optional>
#include <string>
#include <vector>

#include "harness/result/result.hpp"

namespace harness {

/// A figure derived from two counters, such as instructions per cycle.
struct Metric {
  double value = 0;
  std::string unit;  ///< in perf's words
  bool is_percentage = false;
};

/// The figure that belongs beside `counter`. Nothing if an input is missing or was counted with
/// other modifiers, or if the divisor is 0.
std::optional<Metric> derive_metric(const Counter& counter, const std::vector<Counter>& counters,
                                    std::optional<double> elapsed_ns);

}  // namespace harness
