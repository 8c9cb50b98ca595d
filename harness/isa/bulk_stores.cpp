// Encodings: the Arm Architecture Reference Manual for A-profile, "A64 instruction set encoding".

#include "harness/isa/bulk_stores.hpp"

#include <algorithm>

#include "harness/isa/bits.hpp"

namespace harness::isa {
namespace {

/// STR or STP of Q registers, at an offset from the base.
bool is_vector_store(uint32_t word) {
  return (word & 0xffc00000U) == 0x3d800000 || (word & 0xffc00000U) == 0xad000000;
}

}  // namespace

std::optional<ZeroingLoops::Loop> ZeroingLoops::find(std::span<const RawInstruction> block) {
  const auto word_of = [](const RawInstruction& one) { return little_endian(one.bytes); };
  const auto zeroing = std::ranges::find_if(block, is_block_zeroing, word_of);
  if (zeroing == block.end()) return std::nullopt;
  Loop loop{.zeroing = static_cast<uint32_t>(zeroing - block.begin())};
  const uint32_t base = field(word_of(*zeroing), 4, 0);
  const uint32_t step = 0x91010000U | base << 5U | base;  // add base, base, #64
  const auto store = std::ranges::find_if(block.begin(), zeroing, is_vector_store, word_of);
  if (store != zeroing && std::ranges::count(block, step, word_of) == 1 &&
      std::ranges::count_if(block, is_block_zeroing, word_of) == 1) {
    loop.first_store = static_cast<uint32_t>(store - block.begin());
    known_.insert(zeroing->address);
  }
  return known_.contains(zeroing->address) ? std::optional(loop) : std::nullopt;
}

}  // namespace harness::isa
