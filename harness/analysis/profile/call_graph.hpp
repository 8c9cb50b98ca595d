#pragma once

#include "harness/analysis/profile/line_costs.hpp"
#include "harness/timing/pipeline/cycles.hpp"

namespace harness::profile {

/// Makes the metrics and the threads of the run's calls, and lists their functions.
void add_threads(const Run& run, const Recording& recording,
                 const std::optional<timing::CycleBreakdown>& breakdown, Draft& draft);

/// Moves the inclusive costs of a thread's calls as little as is needed for each function's to be
/// no less than its own cost, and no more than the thread's.
void clamp_inclusive(Profile::Thread& thread, size_t metric);

/// Sums the threads into the profile's calls and tree and the functions' costs. A single thread is
/// then dropped.
void merge_threads(Draft& draft);

}  // namespace harness::profile
