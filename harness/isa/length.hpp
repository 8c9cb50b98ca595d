#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "harness/isa/instruction_set.hpp"
#include "harness/isa/x86/encoding.hpp"

/// Where instructions end, which the encoding tells without what they do. That is several times
/// faster than decoding.
namespace harness::isa {

/// Whether a halfword is the first of a 32-bit Thumb instruction.
constexpr bool starts_wide_thumb(uint32_t halfword) { return halfword >= 0xe800; }

/// The length of the instruction at the start of `bytes`; 0 if it is cut short, or is not x86's.
inline size_t instruction_length(InstructionSet set, std::span<const uint8_t> bytes) {
  if (set == InstructionSet::X86_64) return x86::split(bytes).bytes.size();
  if (bytes.size() < 2) return 0;
  const bool narrow = (set == InstructionSet::Thumb && !starts_wide_thumb(bytes[1] * 256U)) ||
                      (set == InstructionSet::Riscv64 && (bytes[0] & 3U) != 3);
  if (narrow) return 2;
  return bytes.size() < 4 ? 0 : 4;
}

}  // namespace harness::isa
