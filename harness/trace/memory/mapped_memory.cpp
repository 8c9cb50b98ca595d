#include "harness/trace/memory/mapped_memory.hpp"

#include <iterator>
#include <utility>

namespace harness::trace {

MappedMemory::Ranges::iterator MappedMemory::split_at(uint64_t address) {
  const auto next = ranges_.lower_bound(address);
  if (next == ranges_.begin()) return next;
  Range& before = std::prev(next)->second;
  if (before.end <= address) return next;
  return ranges_.emplace_hint(next, address,
                              Range{std::exchange(before.end, address), before.is_writable});
}

void MappedMemory::map(uint64_t start, uint64_t end, bool is_writable) {
  if (end <= start) return;
  unmap(start, end);
  ranges_[start] = {end, is_writable};
  if (is_writable) writable_ += end - start;
}

void MappedMemory::unmap(uint64_t start, uint64_t end) {
  if (end <= start) return;
  protect(start, end, false);
  ranges_.erase(ranges_.lower_bound(start), ranges_.lower_bound(end));
}

void MappedMemory::protect(uint64_t start, uint64_t end, bool is_writable) {
  if (end <= start) return;
  const auto last = split_at(end);
  for (auto entry = split_at(start); entry != last; ++entry) {
    auto& [address, range] = *entry;
    if (range.is_writable) writable_ -= range.end - address;
    range.is_writable = is_writable;
    if (range.is_writable) writable_ += range.end - address;
  }
}

void MappedMemory::move(uint64_t start, uint64_t end, uint64_t new_start, uint64_t new_end) {
  const auto old = split_at(start);
  if (old == ranges_.end() || old->first != start) return;
  const bool is_writable = old->second.is_writable;
  unmap(start, end);
  map(new_start, new_end, is_writable);
}

}  // namespace harness::trace
