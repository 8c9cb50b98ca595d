#pragma once

#include <optional>

#include "harness/result/execution.hpp"
#include "harness/timing/pipeline/cycles.hpp"

namespace harness {

/// Adds the functions and the profile of a recording that has calls. The run must have its
/// modelled counters already, and `cycles` says where the modelled cycles were spent.
void add_profile(Run& run, Recording&& recording,
                 const std::optional<timing::CycleBreakdown>& cycles);

/// The same from samples.
void add_profile(Run& run, const Samples& samples);

/// Divides the instructions of each recorded region among the functions that ran them.
void add_region_functions(Run& run, const Recording& recording);

}  // namespace harness
