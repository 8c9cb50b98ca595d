#pragma once

#include "backends/exact/ledger/ledger.hpp"
#include "harness/model/result.hpp"

namespace harness::qemu {

/// Adds the stacks and heaps in the ledger's MemoryBook to a run whose ending has been recorded.
void describe_memory(exact::Ledger& ledger, bool has_pools, Run& run);

}  // namespace harness::qemu
