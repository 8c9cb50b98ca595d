#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "backends/runner/backend.hpp"
#include "harness/analysis/memory/inlined_allocators.hpp"
#include "harness/base/error.hpp"
#include "harness/base/workspace.hpp"

namespace harness::measure {

/// What stands between a program and the following of its heap.
struct HeapPlan {
  std::map<std::string, std::string> originals;  ///< of each temporary copy
  bool has_allocator = false;                    ///< of the C library
  std::optional<Error> obstacle;                 ///< why the heap cannot be followed
  std::optional<Error> pool_obstacle;
  std::vector<InlinedAllocator> inlined;
};

/// Finds the allocators of the job's program. For a Linux program it makes copies of the files that
/// have them, with wrappers, and changes the job so that it loads those. Throws Error for a pool's
/// function that is not there.
HeapPlan prepare_heap(Job& job, const Backend& backend, Workspace& workspace);

}  // namespace harness::measure
