#include "harness/trace/data_replay.hpp"

#include <algorithm>
#include <bit>
#include <type_traits>
#include <utility>

namespace harness::trace {
namespace {

constexpr uint64_t kAddressBits = (uint64_t{1} << DataReplay::kTagShift) - 1;

constexpr size_t kTagByte = std::endian::native == std::endian::little ? 7 : 0;

}  // namespace

DataReplay::DataReplay(timing::Hierarchy& caches, ModelCounts& counts, Expand expand)
    : caches_(caches), counts_(counts), expand_(std::move(expand)) {}

void DataReplay::access(uint64_t address, uint64_t size, bool is_store) {
  const unsigned shift = caches_.data.shift();
  const uint64_t start = address & (kEscape - 1);
  const uint64_t end = start + size;
  const uint64_t piece = start >> shift == (end - 1) >> shift ? size : sizeof(uint64_t);
  for (uint64_t first = start; first < end; first += piece) {
    const uint64_t last = std::min(first + piece, end) - 1;
    const uint64_t access = 2 * (first >> shift) + (is_store ? 1 : 0);
    const bool is_new = std::exchange(last_access_, access) != access;
    (is_store ? counts_.stores : counts_.loads) += is_new ? 1 : 0;
    touch(first, last, is_store);
  }
}

[[gnu::noinline]] size_t DataReplay::run_first(std::span<const uint64_t> words) {
  const uint64_t word = words.front();
  separate();
  if (word >> 48U == kEscape >> 48U) return std::min(expand_(words, *this), words.size());
  access(word, size_less_one(word) + 1, word >> 63U != 0);
  return 1;
}

// No line with the bit of kEscape is ever in the cache, so the loop stops at each escape.
[[gnu::always_inline]] inline void DataReplay::run(std::span<const uint64_t> words, auto shift) {
  const uint64_t* next = words.data();
  const uint64_t* const end = next + words.size();
  uint64_t accesses = 0;
  uint64_t tags = 0;
  uint64_t sizes = 0;
  while (true) {
    const uint64_t* const start = next;
    next = caches_.data.skip_hits(next, end, [&](const uint64_t* word) {
      // A load of the byte is quicker than a shift, and two sums are quicker than a count.
      const uint64_t tag = reinterpret_cast<const uint8_t*>(word)[kTagByte];
      tags += tag;
      sizes += tag & 0x7fU;
      return std::pair(*word >> shift, ((*word + (tag & 0x7fU)) & kAddressBits) >> shift);
    });
    accesses += static_cast<uint64_t>(next - start);
    if (next == end) break;
    const uint64_t first = *next & kAddressBits;
    const bool is_store = *next >> 63U != 0;
    if (first < kEscape && first >> shift == (first + size_less_one(*next)) >> shift) {
      caches_.access(first, first, is_store, [this](auto count) { ++(counts_.*count); });
      ++accesses;
      ++next;
    } else {
      tags -= is_store ? 0x80U : 0;
      next += run_first({next, end});
    }
  }
  const uint64_t stores = (tags - sizes) / 0x80U;
  counts_.loads += accesses - stores;
  counts_.stores += stores;
}

void DataReplay::run(std::span<const uint64_t> words) {
  constexpr std::integral_constant<unsigned, 6> kUsualShift;
  const unsigned shift = caches_.data.shift();
  shift == kUsualShift ? run(words, kUsualShift) : run(words, shift);
}

}  // namespace harness::trace
