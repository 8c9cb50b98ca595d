#pragma once

#include <array>
#include <cstdint>

#include "harness/trace/shared_records.hpp"

namespace harness::trace {

/// An instruction: the number of its file, and its address as that was linked. 0 is none.
using Site = uint64_t;
inline constexpr unsigned kSiteBits = 48;

inline uint32_t module_of(Site site) { return static_cast<uint32_t>(site >> kSiteBits); }
inline uint64_t address_of(Site site) { return site & ((uint64_t{1} << kSiteBits) - 1); }
inline Site site_at(uint32_t module, uint64_t address) {
  return uint64_t{module} << kSiteBits | address_of(address);
}

/// The bytes below the stack pointer that an x86-64 function may use.
inline constexpr uint64_t kX86RedZone = 128;

/// The variable that says how many calls of firmware's allocators to follow.
inline constexpr const char* kHeapCallsVariable = "HARNESS_HEAP_CALLS";

/// The deepest that a stack has been, and the calls that were under way then.
struct StackPeak {
  /// Of a longer chain, the middle is left out.
  static constexpr size_t kOuter = 32;
  static constexpr size_t kInner = 96;
  static size_t slot_of(size_t index) {
    return index < kOuter ? index : kOuter + (index - kOuter) % kInner;
  }

  struct Call {
    Site site;         ///< 0 for one that harness added
    uint64_t pointer;  ///< the stack pointer before it
  };

  uint64_t top;  ///< 0 if there is no peak
  uint64_t lowest;
  Site site;
  uint64_t first;  ///< the calls before this one are above `top`
  uint64_t count;
  std::array<Call, kOuter + kInner> calls;
};

struct StackRecord {
  uint32_t process;
  uint32_t thread;  ///< within its process, from 1
  uint32_t order;   ///< among the stacks that the thread ran on, from 0
  uint64_t floor;   ///< the lowest address that it may use; 0 if that is not known
  Site unresolved;  ///< the first instruction that grew it by an amount that was never seen
  Site unresolved_in_main;
  Site growing;  ///< has grown it by an amount that is not seen yet, and may never be
  bool is_growing_in_main;
  StackPeak whole;
  StackPeak in_main;
};

struct HeapRecord {
  uint64_t live;
  uint64_t peak;
  uint64_t peaks;  ///< how often the peak has risen
  uint64_t allocations;
  uint64_t failures;
  uint64_t strays;  ///< frees of what was not seen to be allocated
  uint64_t reused;  ///< blocks that were given out again, and not seen to be freed
  uint64_t halved;  ///< sizes of which the upper half was taken for junk
  uint64_t start;   ///< of the lowest block
  uint64_t end;     ///< of the highest
};

/// A process, from its fork or exec on.
struct ProcessRecord {
  uint32_t program;  ///< the number of its file
  bool sees_heap;
  bool has_glibc;                   ///< whose allocator frees blocks of its own as threads end
  bool missed_calls;                ///< of an allocator
  uint64_t cut_after;               ///< so many calls of allocators; 0 if all were followed
  std::array<HeapRecord, 2> heaps;  ///< the C library's, and the pool
  uint64_t mapped_peak;             ///< of writable memory from mmap and brk
  uint64_t
      mapped_directly;  ///< the sum of what it took so outside the allocators that are followed
  /// One of `other_allocators` that did not call those, as its number plus 1.
  size_t bypassed_by;
};

/// The allocations that one chain of calls has made.
struct HeapSite {
  using Chain = std::array<Site, 12>;  ///< innermost first

  uint32_t process;
  bool is_pool;
  Chain chain;
  uint64_t allocations;
  uint64_t bytes;
  uint64_t live;
  uint64_t live_blocks;
  /// What was live at the peak that `peaks` numbers. If the heap has had a later one, `live` is.
  uint64_t at_peak;
  uint64_t peaks;
};

/// What a run's stacks and heaps came to. It lies in shared memory and is always up to date, so it
/// survives a stack overflow. It is empty when all its bytes are zero.
struct MemoryTable {
  SharedRecords<ProcessRecord, size_t{1} << 16U> processes;
  SharedRecords<StackRecord, size_t{1} << 16U> stacks;
  SharedRecords<HeapSite, size_t{1} << 20U> sites;
};

}  // namespace harness::trace
