#pragma once

#include <cstdint>
#include <cstring>
#include <vector>

#include "backends/native/cache/pc_map.hpp"

namespace harness::native {

/// A contiguous part of the code cache. Code is only appended, and only branch displacements are
/// patched, so threads may run in it all the time.
struct Arena {
  static constexpr uint32_t kSize = 1U << 27U;

  uint64_t address = 0;    ///< where the program sees it; 0 if it is not mapped
  char* memory = nullptr;  ///< where harness does
  uint32_t number = 0;
  uint32_t used = 0;
  std::vector<PcMapEntry> pc_map;  ///< in the order of their offsets

  /// Patches the displacement that ends at `end` so that it leads to `target`, with one store. Its
  /// four bytes lie in one cache line, so another core fetches either the old ones or the new.
  void patch(uint32_t end, uint32_t target) const {
    const uint32_t displacement = target - end;
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
    std::memcpy(memory + end - sizeof displacement, &displacement, sizeof displacement);
  }
};

}  // namespace harness::native
