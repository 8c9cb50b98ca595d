#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "harness/result/result.hpp"

namespace harness {

/// One function in two profiles, with its clones and the other functions of that name.
struct FunctionChange {
  struct Side {
    uint64_t self = 0;
    std::optional<uint64_t> calls;
  };
  std::string name;
  std::optional<Side> before;  ///< absent if it did not run
  std::optional<Side> after;
  int64_t growth = 0;
};

/// The name by which a function is known in another build too. Clones have that of their parent,
/// and all that have no symbol in one file share "[unnamed, in FILE]".
std::string lasting_name(const Function& function);

/// The first metric that two runs both have a profile of; empty if there is none.
std::string common_metric(const Run& before, const Run& after);
bool has_metric(const Run& run, const std::string& metric);

/// The functions whose self cost differs, the greatest difference first. They sum to the change of
/// the total. With a `root`, only what ran in that function or below it, which is known of the
/// first metric alone.
std::vector<FunctionChange> function_changes(const Run& before, const Run& after,
                                             const std::string& metric,
                                             const std::string& root = "");

/// One function's own instructions in a region of two runs, for each item or call if so divided.
struct ShareChange {
  std::string_view name;
  std::optional<double> before;  ///< absent if it did not run there
  std::optional<double> after;
  double growth = 0;
};

/// Those of two Region::functions that differ once each list is divided by its divisor, the
/// greatest difference first.
std::vector<ShareChange> share_changes(const Sums& before, double old_divisor, const Sums& after,
                                       double divisor);

}  // namespace harness
