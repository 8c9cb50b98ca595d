#include "backends/native/cache/lookup_table.hpp"

namespace harness::native {

LookupTable::LookupTable(Tables& tables, uint64_t nowhere)
    : tables_(tables), nowhere_(nowhere), firsts_(Tables::kSlots) {
  tables_.doors.fill(nowhere);
}

void LookupTable::connect(uint16_t slot, uint32_t before, uint32_t after) {
  const LookupEntry& from = nodes_[before].door;
  const LookupEntry& to = nodes_[after].door;
  uint64_t* const pointer = before != 0
                                ? reinterpret_cast<uint64_t*>(from.arena->memory + from.next)
                                : &tables_.doors[slot];
  __atomic_store_n(pointer, after != 0 ? to.arena->address + to.offset : nowhere_,
                   __ATOMIC_RELEASE);
  (before != 0 ? nodes_[before].next : firsts_[slot]) = after;
}

void LookupTable::add(const LookupEntry& door, bool in_use) {
  const uint16_t slot = slot_of(door.target);
  const auto added = static_cast<uint32_t>(nodes_.size());
  nodes_.push_back({door});
  uint32_t before = 0;
  uint32_t after = firsts_[slot];
  for (; after != 0 && !in_use; after = nodes_[after].next) before = after;
  connect(slot, added, after);
  connect(slot, before, added);
}

void LookupTable::remove(const LookupEntry& door) {
  const uint16_t slot = slot_of(door.target);
  for (uint32_t before = 0, node = firsts_[slot]; node != 0; node = nodes_[node].next) {
    const LookupEntry& other = nodes_[node].door;
    if (other.arena == door.arena && other.offset == door.offset) {
      return connect(slot, before, nodes_[node].next);
    }
    before = node;
  }
}

}  // namespace harness::native
