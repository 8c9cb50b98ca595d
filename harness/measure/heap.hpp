#pragma once

#include <string>
#include <vector>

#include "harness/measure/wrapping.hpp"
#include "harness/result/known_counters.hpp"
#include "harness/result/memory_detail.hpp"

/// What the figures of a heap mean, given how its allocators could be followed.
namespace harness::measure {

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
