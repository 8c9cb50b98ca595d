#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "backends/native/cache/pc_map.hpp"

namespace harness::native {

/// The tables that translated code reads. They are mapped below 2 GiB, so an instruction can
/// address them without a register.
struct Tables {
  static constexpr size_t kSlots = size_t{1} << 16U;

  /// The first lookup entry to try, indexed by the low bits of an indirect branch's target.
  std::array<uint64_t, kSlots> lookup_entries;
  /// A system call's filter, indexed by the low bits of its number. Filter 0 passes every call.
  std::array<uint8_t, kSlots> filter_of;
  /// A filter is indexed by the low byte of the third argument, and is not 0 if harness must see
  /// the call.
  std::array<std::array<uint8_t, 256>, 64> filters;
};

/// The code in front of a block that compares an indirect branch's target with the block's address.
/// It falls through to the block if they are equal, and otherwise jumps to the next entry of its
/// slot.
struct LookupEntry {
  uint64_t target = 0;  ///< the block's own address
  Arena* arena = nullptr;
  uint32_t offset = 0;
  uint32_t next = 0;       ///< the offset of the pointer to the next entry
  bool is_in_use = false;  ///< a thread has asked for it
};

/// Maintains the chain of lookup entries in each slot.
class LookupTable {
 public:
  /// Every chain ends at `miss_routine`.
  LookupTable(Tables& tables, uint64_t miss_routine);

  /// An entry that is in use goes to the front of its chain, and a speculative one to the end.
  void add(const LookupEntry& lookup_entry);
  void remove(const LookupEntry& lookup_entry);

  static uint16_t slot_of(uint64_t target) { return static_cast<uint16_t>(target); }

 private:
  struct Node {
    LookupEntry lookup_entry;
    uint32_t next = 0;
  };

  /// Makes node `before` lead to node `after`. For `before`, 0 is the slot itself, and for `after`
  /// it is the miss routine.
  void connect(uint16_t slot, uint32_t before, uint32_t after);

  Tables& tables_;
  uint64_t miss_routine_;
  std::vector<uint32_t> heads_;
  std::vector<Node> nodes_{1};
  std::vector<uint32_t> free_nodes_;
};

}  // namespace harness::native
