#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "harness/isa/instruction_set.hpp"

/// Where instructions end, which the encoding tells without what they do. That is many times faster
/// than decoding, and holds for extensions that are newer than LLVM.
namespace harness {

/// An x86-64 instruction, split as in Intel's Software Developer's Manual, volume 2, chapter 2.
struct X86Layout {
  uint8_t length = 0;  ///< 0 if the bytes are no instruction
  uint8_t opcode = 0;  ///< the offset of the first byte after the legacy and REX prefixes
  uint8_t rex = 0;
  uint8_t immediate = 0;  ///< the number of bytes
  uint8_t operand = 0;    ///< the offset of the ModRM byte; 0 if there is none that can name memory
};
X86Layout x86_layout(std::span<const uint8_t> bytes);

/// The length of the instruction at the start of `bytes`; 0 if it is cut short, or is not x86's.
inline size_t instruction_length(InstructionSet set, std::span<const uint8_t> bytes) {
  if (set == InstructionSet::X86_64) return x86_layout(bytes).length;
  if (bytes.size() < 2) return 0;
  const bool narrow = (set == InstructionSet::Thumb && bytes[1] < 0xe8) ||
                      (set == InstructionSet::Riscv64 && (bytes[0] & 3U) != 3);
  if (narrow) return 2;
  return bytes.size() < 4 ? 0 : 4;
}

/// Whether a whole instruction is one that assemblers and linkers fill gaps with: a no-op or a
/// trap.
bool is_filler(InstructionSet set, std::span<const uint8_t> instruction);

}  // namespace harness
