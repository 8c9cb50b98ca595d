#include "backends/native/cache/pc_map.hpp"

#include <algorithm>
#include <bit>
#include <utility>

namespace harness::native {

void PcMap::add(const PcMapEntry& entry) {
  if (newest_ && newest_->offset != entry.offset) pack(*newest_);
  newest_ = entry;
}

void PcMap::pack(const PcMapEntry& entry) {
  const auto words = std::bit_cast<Words>(entry);
  if (groups_.empty() || used_ + words.size() + 1 > Group::kWords) {
    groups_.push_back({.offset = entry.offset});
    used_ = 0;
    packed_ = {};
  }
  uint16_t* const start = &groups_.back().words[used_];
  size_t count = 1;
  unsigned changed = kIsEntry;
#pragma GCC unroll 12
  for (size_t index = 0; index < words.size(); ++index) {
    const unsigned differs = words[index] != packed_[index] ? 1 : 0;
    start[count] = words[index];
    count += differs;
    changed |= differs << index;
  }
  start[0] = static_cast<uint16_t>(changed);
  used_ += count;
  if (used_ != Group::kWords) start[count] = 0;
  packed_ = words;
}

std::optional<PcMapEntry> PcMap::find(uint32_t offset) const {
  if (newest_ && newest_->offset <= offset) return newest_;
  const auto after = std::ranges::upper_bound(groups_, offset, {}, &Group::offset);
  if (after == groups_.begin()) return std::nullopt;
  const auto& stored = std::prev(after)->words;
  Words found{};
  for (size_t next = 0; next != stored.size() && stored[next] != 0;) {
    Words words = found;
    for (unsigned changed = stored[next++] - kIsEntry; changed != 0; changed &= changed - 1)
      words[static_cast<size_t>(std::countr_zero(changed))] = stored[next++];
    if (std::bit_cast<PcMapEntry>(words).offset > offset) break;
    found = words;
  }
  return std::bit_cast<PcMapEntry>(found);
}

}  // namespace harness::native
