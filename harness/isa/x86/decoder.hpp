#pragma once

#include <cstdint>
#include <span>

#include "harness/isa/instruction.hpp"

namespace harness::isa::x86 {

/// Decodes the start of `instruction.bytes`, and trims them to its length. They are left empty if
/// they are no instruction.
void decode(Instruction& instruction);

/// The memory accesses in one iteration of a `rep` string instruction; 0 for any other.
unsigned rep_accesses(std::span<const uint8_t> bytes);

/// Whether a whole instruction is one that assemblers and linkers pad with: a no-op or INT3.
bool is_padding(std::span<const uint8_t> bytes);

/// Whether they start with the opcode of a direct branch. Fast enough to try at every byte.
inline bool starts_direct_branch(std::span<const uint8_t> bytes) {
  if (bytes.size() < 2) return false;
  const uint8_t first = bytes[0];
  return first == 0xe8 || first == 0xe9 || first == 0xeb || (first & 0xf0U) == 0x70 ||
         (first & 0xfcU) == 0xe0 || (first == 0x0f && (bytes[1] & 0xf0U) == 0x80);
}

}  // namespace harness::isa::x86
