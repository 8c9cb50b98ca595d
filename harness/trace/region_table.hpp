#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "harness/trace/thread_counts.hpp"

namespace harness::trace {

/// What an engine counted in one region.
struct RegionTotals {
  uint32_t id = 0;
  std::string name;
  uint64_t calls = 0;
  uint64_t outermost = 0;  ///< the calls that the counts are of: all but recursive ones
  uint64_t threads = 0;
  uint64_t strays = 0;    ///< ends without a begin
  uint64_t unclosed = 0;  ///< begins without an end
  uint64_t items = 0;
  uint64_t item_calls = 0;  ///< the calls that the items are of
  Counts total;
  Counts raw;  ///< with the instructions of the markers and the runtime inside it
  Counts min;
  Counts max;
};

/// The regions of a run. Any thread of any process may write to it at any time, so it can lie in
/// shared memory. It is empty when all its bytes are zero.
class RegionTable {
 public:
  using Id = uint32_t;
  static constexpr uint32_t kMaxRegions = 4096;
  static constexpr Id kIds = 2 * kMaxRegions;  ///< ids lie below this
  static constexpr Id kNoRoom = kIds;          ///< stands for every name that did not fit
  static constexpr Id kInnermost = kIds + 1;   ///< the empty name

  struct alignas(64) Sums {
    std::atomic<uint64_t> begun;
    std::atomic<uint64_t> recursions;
    std::atomic<uint64_t> outermost;
    std::atomic<uint64_t> threads;
    std::atomic<uint64_t> strays;
    std::atomic<uint64_t> items;
    std::atomic<uint64_t> item_calls;
    BasicCounts<std::atomic<uint64_t>> total;
    BasicCounts<std::atomic<uint64_t>> raw;
    BasicCounts<std::atomic<uint64_t>> inverted_min;
    BasicCounts<std::atomic<uint64_t>> max;
  };

  Id id_of(std::string_view name);

  /// Threads that run at once should write to different stripes, to keep out of each other's way.
  unsigned next_stripe() { return stripes_given_++ % kStripes; }
  Sums& sums(unsigned stripe, Id id) { return stripes_[stripe][id]; }

  /// Adds one outermost call.
  static void record(Sums& sums, const Counts& net, const Counts& raw);

  /// The regions that were reached, in the order in which they were first seen.
  [[nodiscard]] std::vector<RegionTotals> regions() const;

  /// How often a region that did not fit was begun.
  [[nodiscard]] uint64_t dropped() const { return sum(kNoRoom).unclosed; }

 private:
  static constexpr unsigned kStripes = 16;

  [[nodiscard]] std::string_view name_at(uint32_t position) const { return &names_[position - 1]; }
  [[nodiscard]] RegionTotals sum(Id id) const;

  std::atomic<uint32_t> stripes_given_;
  std::atomic<uint32_t> region_count_;
  std::atomic<uint32_t> names_used_;
  std::array<std::atomic<uint32_t>, kIds>
      positions_;  // a hash table of offsets into names_, plus 1
  std::array<char, size_t{1} << 20U> names_;
  std::array<std::array<Sums, kIds + 1>, kStripes> stripes_;
};

}  // namespace harness::trace
