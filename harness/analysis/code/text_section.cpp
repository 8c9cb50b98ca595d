#include "harness/analysis/code/text_section.hpp"

#include <cstring>

namespace harness::code {

void TextSection::overlay(std::span<const AddressRange> ranges, Content content) {
  std::vector<Span> merged;
  size_t next = 0;
  uint64_t done = start;
  for (const AddressRange& range : ranges) {
    const uint64_t first = std::max(range.start, done);
    const uint64_t last = std::min(range.end, end);
    if (first >= last) continue;
    while (next < spans.size() && spans[next].start < first) merged.push_back(spans[next++]);
    while (next < spans.size() && spans[next].start <= last) ++next;
    const Span& resumed = spans[next - 1];
    if (!merged.empty() && merged.back().start == first) merged.pop_back();
    merged.push_back({first, content, resumed.set});
    if (last < end) merged.push_back({last, resumed.content, resumed.set});
    done = last;
  }
  while (next < spans.size()) merged.push_back(spans[next++]);
  spans = std::move(merged);
}

std::optional<uint64_t> number_in(std::span<const uint8_t> bytes, size_t width) {
  uint64_t number = 0;
  if (width == 0 || width > std::min(bytes.size(), sizeof number)) return std::nullopt;
  std::memcpy(&number, bytes.data(), width);
  return number;
}

uint64_t skip_padding(const TextSection& text, uint64_t start, uint64_t limit) {
  Sweep sweep(text, start, limit);
  while (const std::optional<Chunk> chunk = sweep.next()) {
    if (chunk->can_pad()) continue;
    // An odd number of zeros would take in the first bytes of the next x86 instruction.
    const bool odd_zero = chunk->set == InstructionSet::X86_64 && chunk->bytes[0] == 0;
    return chunk->address + (odd_zero && chunk->content == Content::Code ? 1 : 0);
  }
  return limit;
}

}  // namespace harness::code
