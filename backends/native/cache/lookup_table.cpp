#include "backends/native/cache/lookup_table.hpp"

namespace harness::native {

LookupTable::LookupTable(Tables& tables, uint64_t miss_routine)
    : tables_(tables), miss_routine_(miss_routine), heads_(Tables::kSlots) {
  tables_.lookup_entries.fill(miss_routine);
}

void LookupTable::connect(uint16_t slot, uint32_t before, uint32_t after) {
  const LookupEntry& from = nodes_[before].lookup_entry;
  const LookupEntry& to = nodes_[after].lookup_entry;
  uint64_t* const pointer = before != 0
                                ? reinterpret_cast<uint64_t*>(from.arena->memory + from.next)
                                : &tables_.lookup_entries[slot];
  __atomic_store_n(pointer, after != 0 ? to.arena->address + to.offset : miss_routine_,
                   __ATOMIC_RELEASE);
  (before != 0 ? nodes_[before].next : heads_[slot]) = after;
}

void LookupTable::add(const LookupEntry& lookup_entry) {
  const uint16_t slot = slot_of(lookup_entry.target);
  if (free_nodes_.empty()) {
    free_nodes_.push_back(static_cast<uint32_t>(nodes_.size()));
    nodes_.emplace_back();
  }
  const uint32_t added = free_nodes_.back();
  free_nodes_.pop_back();
  nodes_[added] = {lookup_entry};
  uint32_t before = 0;
  uint32_t after = heads_[slot];
  for (; after != 0 && !lookup_entry.is_in_use; after = nodes_[after].next) before = after;
  connect(slot, added, after);
  connect(slot, before, added);
}

void LookupTable::remove(const LookupEntry& lookup_entry) {
  const uint16_t slot = slot_of(lookup_entry.target);
  for (uint32_t before = 0, node = heads_[slot]; node != 0; node = nodes_[node].next) {
    const LookupEntry& other = nodes_[node].lookup_entry;
    if (other.arena == lookup_entry.arena && other.offset == lookup_entry.offset) {
      free_nodes_.push_back(node);
      return connect(slot, before, nodes_[node].next);
    }
    before = node;
  }
}

}  // namespace harness::native
