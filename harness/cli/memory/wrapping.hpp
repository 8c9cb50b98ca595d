#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "harness/analysis/memory/inlined_allocators.hpp"
#include "harness/base/error.hpp"
#include "harness/base/workspace.hpp"
#include "harness/cli/backend_choice.hpp"

namespace harness::cli {

/// What stands between a program and the following of its heap.
struct HeapPlan {
  std::map<std::string, std::string> originals;  ///< of each temporary copy
  std::string stand_in;                          ///< the copy of the program itself, if it has one
  bool has_allocator = false;                    ///< of the C library
  std::optional<Error> obstacle;                 ///< why the heap cannot be followed
  std::optional<Error> pool_obstacle;
  std::vector<InlinedAllocator> inlined;
};

/// Finds the allocators of the subject. For a Linux program it makes copies of the files that have
/// them, with wrappers, and changes the subject's search for libraries. Throws Error for a pool's
/// function that is not there.
HeapPlan prepare_heap(Workload& subject, const qemu::Options& options, Workspace& workspace);

}  // namespace harness::cli
