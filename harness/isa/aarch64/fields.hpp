#pragma once

#include <cstdint>

#include "harness/isa/aarch64/bulk_access.hpp"
#include "harness/isa/decoding.hpp"

/// What the parts of the AArch64 decoder share. `low` is the lowest bit of a register's field.
namespace harness::isa::aarch64 {

inline constexpr Register kSp = 31;

/// Number 31 is the stack pointer in some fields, and the zero register in the others.
inline Register reg_or_sp(uint32_t word, unsigned low) {
  return static_cast<Register>(field(word, low + 4, low));
}
inline Register reg(uint32_t word, unsigned low) {
  return reg_or_sp(word, low) == kSp ? kNoRegister : reg_or_sp(word, low);
}
inline RegisterSet named(uint32_t word, unsigned low) { return mask(reg(word, low)); }

/// The register at bit 16, extended as the `option` field says.
inline Operand extended(uint32_t word, uint32_t amount) {
  return {.reg = reg(word, 16),
          .width = static_cast<uint8_t>((1U << field(word, 14, 13)) % 8),
          .is_signed = bit(word, 15) != 0,
          .amount = static_cast<uint8_t>(amount)};
}

/// LDR and PRFM with a label. Fast enough to try on every word.
inline bool is_literal_load(uint32_t word) { return (word & 0x3b000000U) == 0x18000000; }

void load_or_store(Instruction& out, uint32_t word);

}  // namespace harness::isa::aarch64
