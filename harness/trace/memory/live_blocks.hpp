#pragma once

#include <cstdint>
#include <map>
#include <vector>

#include "harness/binary/unwind_index.hpp"
#include "harness/trace/memory/memory_table.hpp"

namespace harness::trace {

struct LiveBlock {
  uint64_t address = 0;  ///< 0 for none
  uint64_t size = 0;
  uint64_t pool = 0;
  HeapSite* site = nullptr;
};

/// The blocks of one heap, in a hash table with linear probing.
class LiveBlocks {
 public:
  /// Returns the block that had its address, if any did.
  LiveBlock add(const LiveBlock& block);

  /// Removes the block that starts at the address, if one does, and returns it.
  LiveBlock take(uint64_t address);

  std::vector<LiveBlock> take_all();

  /// The block that holds the address; empty if there is none.
  [[nodiscard]] AddressRange around(uint64_t address) const;

 private:
  static constexpr size_t kFirstSize = 128;
  /// Blocks of this size or more are also kept in order. Smaller ones are found by trying.
  static constexpr uint64_t kLarge = 8192;

  [[nodiscard]] size_t home_of(uint64_t address) const;
  /// The slot that has the address, or else the empty one that would take it.
  [[nodiscard]] size_t slot_of(uint64_t address) const;

  std::vector<LiveBlock> slots_ = std::vector<LiveBlock>(kFirstSize);
  size_t count_ = 0;
  std::map<uint64_t, uint64_t> large_;  // their sizes
};

}  // namespace harness::trace
