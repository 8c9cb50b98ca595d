#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "backends/runner/backend.hpp"
#include "harness/analysis/memory/inlined_allocators.hpp"
#include "harness/base/error.hpp"
#include "harness/base/workspace.hpp"
#include "harness/result/known_counters.hpp"
#include "harness/result/memory_detail.hpp"

/// What the figures of a heap mean, given how its allocators could be followed.
namespace harness::measure {

/// What stands between a program and the following of its heap.
struct HeapPlan {
  std::map<std::string, std::string> originals;  ///< of each temporary copy
  bool has_allocator = false;                    ///< of the C library
  std::optional<Error> obstacle;                 ///< why the heap cannot be followed
  std::optional<Error> pool_obstacle;
  std::vector<InlinedAllocator> inlined;
};

/// Finds the allocators of the job's program. For an emulated Linux program it makes copies of the
/// files that have them, with wrappers, and changes the job so that it loads those. Throws Error
/// for a pool's function that is not there.
HeapPlan prepare_heap(Job& job, const Backend& backend, Workspace& workspace);

/// Replaces all counters of the subject of `peak` by that one, unavailable.
void withhold(const KnownCounter& peak, const Error& why, Run& run);

/// Throws Error if a pool's function is named twice, or is one of the C library's.
void check_pools(const std::vector<Allocator>& pools);

/// The allocators of FreeRTOS, if the job's program is firmware that has them. It takes its tasks'
/// stacks from its own heap, so only that shows whether they overflow.
std::vector<Allocator> rtos_pool(const Job& job);

/// Withholds or qualifies the figures that the run could not give in full, and assigns the blame.
/// `names_pools` says whether the pools are the user's own.
void interpret_heaps(const HeapPlan& plan, bool names_pools, MemoryDetail& detail, Run& run);

}  // namespace harness::measure
