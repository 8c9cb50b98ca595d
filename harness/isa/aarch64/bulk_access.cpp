// Encodings: the Arm Architecture Reference Manual for A-profile, "A64 instruction set encoding".

#include "harness/isa/aarch64/bulk_access.hpp"

#include <algorithm>

#include "harness/isa/bits.hpp"

namespace harness::isa::aarch64 {
namespace {

/// STR or STP of Q registers, at an offset from the base.
bool is_vector_store(uint32_t word) {
  return (word & 0xffc00000U) == 0x3d800000 || (word & 0xffc00000U) == 0xad000000;
}

}  // namespace

VectorAccess vector_access(uint32_t word) {
  if (field(word, 31, 25) == 0b1110000) return VectorAccess::Other;  // SME
  if ((word & 0x9e000000U) != 0x84000000) return VectorAccess::None;
  const uint32_t group = field(word, 30, 29);
  const bool is_whole_register = (word & 0x9fc0a000U) == 0x85800000 && group % 3 == 0;
  const bool is_broadcast = (word & 0xfe408000U) == 0x84408000;
  if (is_whole_register || is_broadcast) return VectorAccess::Plain;
  const uint32_t form = field(word, 15, 13);
  const bool is_contiguous = group == 1 || (group == 3 && (form == 2 || form == 3 || form == 7));
  return is_contiguous ? VectorAccess::Contiguous : VectorAccess::Other;
}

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

}  // namespace harness::isa::aarch64
