#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "backends/native/cache/arena.hpp"

namespace harness::native {

/// What translated code looks things up in. The program sees it below 2 GiB, where an instruction
/// can name it with no register.
struct Tables {
  static constexpr size_t kSlots = size_t{1} << 16U;

  /// By the low bits of a computed branch's target: the first door to try.
  std::array<uint64_t, kSlots> lookup_entries;
  /// By the low bits of a system call's number: its filter. The first lets every call pass.
  std::array<uint8_t, kSlots> filter_of;
  /// By the low byte of the call's third argument: not 0 if harness must see the call.
  std::array<std::array<uint8_t, 256>, 64> filters;
};

/// The code in front of a block that lets a computed branch in if it is meant for that block, and
/// else passes it on to the next door of its slot.
struct LookupEntry {
  uint64_t target = 0;  ///< the block's own address
  Arena* arena = nullptr;
  uint32_t offset = 0;
  uint32_t next = 0;  ///< the offset of the address that it passes on to
};

/// Keeps the chains of doors.
class LookupTable {
 public:
  /// A chain ends at `nowhere`.
  LookupTable(Tables& tables, uint64_t miss_routine);

  /// A door that is `in_use` goes before the others, and one that is only expected to be, behind.
  void add(const LookupEntry& lookup_entry, bool in_use);
  void remove(const LookupEntry& lookup_entry);

  static uint16_t slot_of(uint64_t target) { return static_cast<uint16_t>(target); }

 private:
  struct Node {
    LookupEntry lookup_entry;
    uint32_t next = 0;
  };

  /// Has the node `before`, or for 0 the slot, lead to the node `after`, or for 0 nowhere.
  void connect(uint16_t slot, uint32_t before, uint32_t after);

  Tables& tables_;
  uint64_t miss_routine_;
  std::vector<uint32_t> heads_;
  std::vector<Node> nodes_{1};
};

}  // namespace harness::native
