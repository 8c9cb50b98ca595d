#pragma once

#include <cstdint>

#include "harness/isa/decoding.hpp"

/// What A32 and T32 encode alike. For T32, `word` has the first halfword on top.
namespace harness::isa::arm {

inline constexpr Register kSp = 13;
inline constexpr Register kLr = 14;

/// The register in the four bits from `low`.
inline Register reg(uint32_t word, unsigned low) {
  const uint32_t number = field(word, low + 3, low);
  return number == 15 ? kPc : static_cast<Register>(number);
}
/// For a field in which 15 means that there is no such operand.
inline Register reg_or_none(uint32_t word, unsigned low) {
  return reg(word, low) == kPc ? kNoRegister : reg(word, low);
}
inline RegisterSet named(uint32_t word, unsigned low) { return mask(reg(word, low)); }
inline RegisterSet if_named(uint32_t word, unsigned low) { return mask(reg_or_none(word, low)); }

inline Operand up_or_down(uint32_t up, uint32_t distance) {
  return immediate(up != 0 ? int64_t{distance} : -int64_t{distance});
}

/// In the order of A32's encoding. Only T32 has the last.
enum class Alu : uint8_t {
  And,
  Eor,
  Sub,
  Rsb,
  Add,
  Adc,
  Sbc,
  Rsc,
  Tst,
  Teq,
  Cmp,
  Cmn,
  Orr,
  Mov,
  Bic,
  Mvn,
  Orn
};

void process_data(Instruction& out, Alu alu, bool sets_flags, Register to, Register left,
                  const Operand& right);

/// `type` and `amount` are the fields of a shift by an immediate.
Operand shifted(Instruction& out, Register source, uint32_t type, uint32_t amount);

/// MOVW, or MOVT.
void move_half(Instruction& out, bool is_top, Register to, uint32_t half);

/// BFI, or BFC if there is no `source`.
void insert_bits(Instruction& out, Register to, Register source, uint32_t high, uint32_t low);

/// Applies the P and W bits to the access that has been decoded.
void index(Instruction& out, bool is_before, bool writes_back);

/// Makes a load of the PC a branch.
void branch_if_pc_is_loaded(Instruction& out);

/// BX, BLX, and MOV to the PC.
void branch_to_register(Instruction& out, Register target, bool links);

/// B, BL and BLX with a label.
void branch_to_label(Instruction& out, bool links, int64_t distance);

void leave_exception(Instruction& out);

/// For an instruction that names another processor mode or stack pointer.
void switch_stack(Instruction& out);

/// MSR of the CPSR or the SPSR. `fields` is its mask.
void write_status(Instruction& out, bool is_saved, uint32_t fields, Register source);

/// LDM and STM.
void transfer_multiple(Instruction& out, uint32_t word);

/// SRS and RFE.
void transfer_return_state(Instruction& out, uint32_t word);

/// VLD1 to VLD4 and VST1 to VST4.
void transfer_structures(Instruction& out, uint32_t word);

/// Floating point, MVE and true coprocessors.
void coprocessor(Instruction& out, uint32_t word);

/// Thumb's 32-bit instructions.
void wide_thumb(Instruction& out, uint32_t word);

}  // namespace harness::isa::arm
