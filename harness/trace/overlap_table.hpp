#pragma once

#include <array>
#include <atomic>
#include <cstdint>

#include "harness/trace/region_table.hpp"
#include "harness/trace/shared_records.hpp"
#include "harness/trace/thread_counts.hpp"

namespace harness::trace {

/// What ran in other threads and processes while a region or the watched function was open.
struct Overlap {
  bool has_started_threads = false;  ///< from inside it
  uint64_t instructions = 0;  ///< of threads that never entered it, outside regions of their own
};

/// Whether a count of `own` instructions may lack work that was handed to others. A thread that has
/// just reported its work done runs on for a moment, so a thousandth is let pass.
inline bool may_lack_work(const Overlap& overlap, uint64_t own) {
  return overlap.has_started_threads || overlap.instructions > own / 1000;
}

/// What one thread has run outside all regions while other threads existed. A position is the
/// number of instructions that it has counted.
class alignas(64) UnmarkedWork {
 public:
  /// What came before the position is left out.
  void begin_at(uint64_t position);

  /// From the position on, the thread is in some region, or in none.
  void note_boundary(uint64_t position, bool is_in_region);

  /// Another thread, with a scope open, has seen it there. Only this may be called by others.
  void note_seen(uint64_t position) { raise_to(seen_, position); }

  /// Of `overlap` instructions, the most that can have been neither in its regions nor part of
  /// starting and ending a thread that has some.
  [[nodiscard]] uint64_t max_of(uint64_t overlap) const;

 private:
  bool has_regions_;
  bool is_in_region_;
  Count before_regions_;  // the sum of the stretches that a region has ended
  Count stretch_start_;
  std::atomic<uint64_t> seen_;
};

/// The overlaps of a run. Any thread of any process may write to it at any time, so it can lie in
/// shared memory. It is empty when all its bytes are zero.
class OverlapTable {
 public:
  /// A region's id, or kFunction.
  using Scope = uint32_t;
  static constexpr Scope kFunction = RegionTable::kInnermost + 1;

  /// Threads beyond this many share a number, and count as having entered nothing.
  static constexpr uint32_t kThreads = 1024;

  /// Returns the new thread's number.
  uint32_t add_thread();
  [[nodiscard]] bool has_several_threads() const {
    return threads_.load(std::memory_order_relaxed) > 1;
  }

  /// The thread has started another, or a process.
  void note_start_by(uint32_t thread) { ++starts_[thread]; }
  void note_start_in(Scope scope) { has_started_[scope] = true; }

  /// The thread has a count of its own for the scope, so what else it runs is no part of that.
  void note_entry(Scope scope, uint32_t thread) {
    std::atomic<uint32_t>& overlap = overlaps_[scope][thread];
    if (overlap.load(std::memory_order_relaxed) != kHasEntered && thread != kThreads - 1) {
      overlap = kHasEntered;
    }
  }

  /// The thread has run `instructions` while another had the scope open.
  void add(Scope scope, uint32_t thread, uint64_t instructions);

  [[nodiscard]] UnmarkedWork& unmarked_work(uint32_t thread) { return unmarked_[thread]; }

  [[nodiscard]] Overlap overlap_of(Scope scope) const;

 private:
  static constexpr uint32_t kHasEntered = UINT32_MAX;

  std::atomic<uint32_t> threads_;
  std::array<std::atomic<uint32_t>, kThreads> starts_;
  std::array<UnmarkedWork, kThreads> unmarked_;
  std::array<std::atomic<bool>, kFunction + 1> has_started_;
  std::array<std::array<std::atomic<uint32_t>, kThreads>, kFunction + 1> overlaps_;
};

}  // namespace harness::trace
