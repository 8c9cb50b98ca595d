#pragma once

#include <sys/types.h>

#include <array>
#include <atomic>
#include <cstdint>

namespace harness::exact {

/// Where the first process of a run has had code, so that a fault can be placed once it is gone.
/// All zero bytes are an empty list.
struct CodeFiles {
  struct Range {
    uint64_t start;
    uint64_t end;
    uint64_t offset;
    uint32_t path;  ///< in the shared counters' `code_paths`; 0 for no file
  };

  /// The newest range that holds the address, or null.
  [[nodiscard]] Range* find(uint64_t address) {
    for (uint32_t index = count; index-- > 0;) {
      if (ranges.at(index).start <= address && address < ranges[index].end) return &ranges[index];
    }
    return nullptr;
  }

  [[nodiscard]] bool is_full() const { return count == ranges.size(); }

  /// Drops the ranges that start in [start, end).
  void forget(uint64_t start, uint64_t end) {
    for (uint32_t index = count; index-- > 0;) {
      if (start <= ranges[index].start && ranges[index].start < end) ranges[index].end = 0;
    }
  }

  std::atomic<pid_t> process;
  uint32_t count;
  std::array<Range, 256> ranges;
};

}  // namespace harness::exact
