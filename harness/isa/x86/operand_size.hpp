#pragma once

#include <algorithm>
#include <cstdint>

#include "harness/isa/x86/opcode_table.hpp"

namespace harness::isa::x86 {

/// The extent of the memory operand that a ModRM byte names, in bytes.
struct OperandSize {
  uint8_t whole = 0;
  uint8_t element = 0;        ///< what a broadcast reads, and what one bit of a mask stands for
  bool ignores_mask = false;  ///< a mask chooses among the results, and not among these elements
};

OperandSize operand_size_of(const Encoding& encoding, OpcodeInfo info);

/// The byte of a VEX or EVEX prefix that comes last, in an instruction with a ModRM byte.
inline uint8_t last_vex_byte(const Encoding& encoding) {
  return encoding.byte(encoding.modrm_at - 2U);
}

/// The size of the vectors of an instruction that has a memory operand.
inline unsigned vector_size(const Encoding& encoding) {
  if (encoding.has(Encoding::Evex)) return 16U << std::min<unsigned>(encoding.evex_length, 2);
  return encoding.has(Encoding::Vex) ? 16U << bit(last_vex_byte(encoding), 2) : 16U;
}

}  // namespace harness::isa::x86
