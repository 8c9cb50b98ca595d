#pragma once

#include "backends/exact/shared/shared_counters.hpp"
#include "harness/result/result.hpp"

namespace harness::qemu {

/// Adds the stacks and heaps in the ledger's MemoryTable to a run whose ending has been recorded.
void describe_memory(exact::SharedCounters& ledger, bool has_pools, Run& run);

}  // namespace harness::qemu
