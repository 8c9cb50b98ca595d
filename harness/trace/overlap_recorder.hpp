#pragma once

#include <functional>
#include <span>
#include <utility>
#include <vector>

#include "harness/trace/overlap_table.hpp"
#include "harness/trace/thread_counts.hpp"

namespace harness::trace {

/// Tells, for one thread, what the others run while it has a region or the watched function open.
///
/// It samples their counts, and adds what they have run since the sample before to every scope
/// that was open in between. So fewer samples can only make an overlap larger.
class OverlapRecorder {
 public:
  /// After this many of a thread's boundaries, no longer each one is worth a sample.
  static constexpr uint64_t kBoundariesToSample = 4096;

  /// The counts of a run's threads, by an index from 0; null after the last.
  using Threads = std::function<const ThreadCounts*(size_t index)>;

  /// An engine that counts a thread's blocks some time after they ran must take the samples itself.
  enum class Sampling : uint8_t { AtBoundaries, ByEngine };

  /// The thread that counts in `own` begins. Without this call nothing is recorded.
  void start(OverlapTable& table, Threads threads, ThreadCounts& own, Sampling sampling);

  /// A boundary: these are open from now on.
  void set_open(std::span<const RegionTable::Id> regions, bool function);
  [[nodiscard]] bool has_function_open() const { return has_function_open_; }

  /// The thread starts another, or a process. A process inherits the function, but no region.
  void note_start(bool is_process);

  /// The two halves of a sample. The boundaries that came before the first are told in between.
  void read_others();
  void record_others();

  /// For where the thread may wait for others.
  void sample() {
    if (boundaries_ == 0) return;
    read_others();
    record_others();
  }

  [[nodiscard]] uint64_t boundaries() const { return boundaries_; }

  /// The scopes that have been closed since the last sample were closed just after it.
  void forget_closed() { sampled_ = open_; }

 private:
  struct Advance {
    uint32_t thread;
    uint64_t before;
    uint64_t now;
  };

  OverlapTable* table_ = nullptr;
  Threads threads_;
  const ThreadCounts* own_ = nullptr;
  uint32_t thread_ = 0;
  Sampling sampling_ = Sampling::AtBoundaries;
  bool has_function_open_ = false;
  bool has_started_another_ = false;
  uint64_t boundaries_ = 0;
  std::vector<OverlapTable::Scope> open_;
  std::vector<OverlapTable::Scope> sampled_;  // open at some time since the last sample
  std::vector<uint64_t> progress_;            // at that sample, by the index of the counts
  std::vector<Advance> pending_;
};

}  // namespace harness::trace
