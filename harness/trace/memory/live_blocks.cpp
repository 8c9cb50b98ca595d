#include "harness/trace/memory/live_blocks.hpp"

#include <iterator>
#include <utility>

namespace harness::trace {

// Neighbours in memory get slots near each other, so that the table is cached as well as the heap.
size_t LiveBlocks::home_of(uint64_t address) const {
  constexpr uint64_t kGoldenRatio = 0x9e37'79b9'7f4a'7c15;
  const uint64_t stretch = (address >> 9U) * kGoldenRatio >> 32U;
  return static_cast<size_t>(stretch + (address >> 4U)) & (slots_.size() - 1);
}

size_t LiveBlocks::slot_of(uint64_t address) const {
  size_t slot = home_of(address);
  while (slots_[slot].address != address && slots_[slot].address != 0) {
    slot = (slot + 1) & (slots_.size() - 1);
  }
  return slot;
}

LiveBlock LiveBlocks::add(const LiveBlock& block) {
  if (2 * count_ >= slots_.size()) {
    for (const LiveBlock& old : std::exchange(slots_, std::vector<LiveBlock>(2 * slots_.size()))) {
      if (old.address != 0) slots_[slot_of(old.address)] = old;
    }
  }
  const LiveBlock before = std::exchange(slots_[slot_of(block.address)], block);
  if (before.address == 0) ++count_;
  if (before.size >= kLarge) large_.erase(before.address);
  if (block.size >= kLarge) large_[block.address] = block.size;
  return before;
}

// Each later block that would no longer be found moves into the gap.
LiveBlock LiveBlocks::take(uint64_t address) {
  const size_t mask = slots_.size() - 1;
  size_t gap = slot_of(address);
  const LiveBlock block = slots_[gap];
  if (block.address == 0) return block;
  for (size_t next = (gap + 1) & mask; slots_[next].address != 0; next = (next + 1) & mask) {
    if (((next - home_of(slots_[next].address)) & mask) < ((next - gap) & mask)) continue;
    slots_[std::exchange(gap, next)] = slots_[next];
  }
  slots_[gap] = {};
  --count_;
  if (block.size >= kLarge) large_.erase(address);
  return block;
}

std::vector<LiveBlock> LiveBlocks::take_all() {
  std::vector<LiveBlock> blocks = std::exchange(*this, {}).slots_;
  std::erase_if(blocks, [](const LiveBlock& block) { return block.address == 0; });
  return blocks;
}

AddressRange LiveBlocks::around(uint64_t address) const {
  if (const auto above = large_.upper_bound(address); above != large_.begin()) {
    const auto [start, size] = *std::prev(above);
    if (address - start < size) return {start, start + size};
  }
  for (uint64_t back = 0; back < kLarge && back < address && count_ > large_.size(); ++back) {
    const LiveBlock& block = slots_[slot_of(address - back)];
    if (block.address == 0) continue;
    if (back >= block.size) break;
    return {block.address, block.address + block.size};
  }
  return {};
}

}  // namespace harness::trace
