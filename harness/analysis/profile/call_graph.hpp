#pragma once

#include <map>

#include "harness/analysis/profile/line_costs.hpp"
#include "harness/timing/pipeline/cycles.hpp"

namespace harness::profile {

/// Makes the metrics and the threads of the run's calls, and lists their functions.
/// `module_indices` gives the index in the profile of each module's number.
void add_threads(const Run& run, const Recording& recording,
                 const std::map<uint32_t, uint32_t>& module_indices,
                 const std::optional<timing::CycleBreakdown>& breakdown, Draft& draft);

/// Sums the threads into the profile's calls and tree and the functions' costs. A single thread is
/// then dropped.
void merge_threads(Draft& draft);

}  // namespace harness::profile
