#pragma once

#include "backends/exact/shared/shared_counters.hpp"
#include "harness/result/result.hpp"

namespace harness::exact {

/// Adds the stacks and heaps in the shared MemoryTable to a run whose exit status has been
/// recorded.
void describe_memory(SharedCounters& shared, bool has_pools, Run& run);

}  // namespace harness::exact
