// Encodings: the ARMv7-A Architecture Reference Manual, chapter A5, "ARM Instruction Set Encoding".

#include <array>
#include <bit>

#include "harness/isa/arm/shared.hpp"

namespace harness::isa {
namespace {

using namespace arm;
using Kind = Transfer::Kind;

Operand shifted_register(Instruction& out, uint32_t word) {
  return shifted(out, reg(word, 0), field(word, 6, 5), field(word, 11, 7));
}

Operand second_operand(Instruction& out, uint32_t word) {
  if (bit(word, 25) != 0) {
    const int rotation = static_cast<int>(2 * field(word, 11, 8));
    return immediate(signed_bits(std::rotr(field(word, 7, 0), rotation), 32));
  }
  if (bit(word, 4) == 0) return shifted_register(out, word);
  out.reads = named(word, 8);
  return {.reg = reg(word, 0), .shift = Shift::Other};
}

void data_processing(Instruction& out, uint32_t word) {
  const auto alu = static_cast<Alu>(field(word, 24, 21));
  const bool sets_flags = bit(word, 20) != 0;
  process_data(out, alu, sets_flags, reg(word, 12), reg(word, 16), second_operand(out, word));
  if (out.destination != kPc) return;
  // Other ways to write the PC are left out. Compilers have no use for them, and the tracer tells
  // ARM from Thumb by what looks like a branch.
  if (sets_flags) {
    out.writes = mask(kSp);
    if (alu == Alu::Sub || (alu == Alu::Mov && reg(word, 16) == 0)) leave_exception(out);
  } else if ((word & 0x0ffffff0U) == 0x01a0f000) {
    branch_to_register(out, reg(word, 0), false);
  } else if ((alu == Alu::Add || alu == Alu::Sub) && (word & 0x02000010U) != 0x10) {
    out.transfer.kind = Kind::Jump;
  }
}

/// The field at bit 12 is an addend, or the low half of a long result, or unused.
void multiply(Instruction& out, uint32_t word, bool accumulates, bool is_long) {
  const RegisterSet result = named(word, 16) | (is_long ? named(word, 12) : 0);
  const RegisterSet addend = is_long ? result : if_named(word, 12);
  touch(out, result, named(word, 0) | named(word, 8) | (accumulates ? addend : 0));
}

/// MOVW, MOVT, MSR of an immediate, and hints.
void special_immediate(Instruction& out, uint32_t word) {
  if (bit(word, 21) == 0) {
    return move_half(out, bit(word, 22) != 0, reg(word, 12),
                     field(word, 19, 16) << 12U | field(word, 11, 0));
  }
  write_status(out, bit(word, 22) != 0, field(word, 19, 16), kNoRegister);
  if (field(word, 27, 0) == 0x0320f000) out.operation = Operation::Nop;
  out.transfer.sleeps = field(word, 27, 0) == 0x0320f003;
}

void miscellaneous(Instruction& out, uint32_t word) {
  const uint32_t operation = field(word, 22, 21);
  if (bit(word, 7) != 0) {  // multiplications of halves
    const bool accumulates = operation == 1 ? bit(word, 5) == 0 : operation != 3;
    return multiply(out, word, accumulates, operation == 2);
  }
  if ((word & 0x0fffffd0U) == 0x012fff10) {
    return branch_to_register(out, reg(word, 0), bit(word, 5) != 0);
  }
  if (field(word, 27, 0) == 0x0160006e) return leave_exception(out);  // ERET
  const bool is_other_bank = bit(word, 22) != 0 || bit(word, 9) != 0;
  switch (field(word, 6, 4)) {
    case 0:
      if (operation % 2 != 0) {
        return write_status(out, is_other_bank, field(word, 19, 16), reg(word, 0));
      }
      if (!is_other_bank) out.flags_read = kNzcv;
      return touch(out, named(word, 12), 0);  // MRS
    case 4:                                   // CRC32
    case 5:                                   // saturating sums
      return touch(out, named(word, 12), named(word, 0) | named(word, 16));
    case 7:  // BKPT, HVC and SMC, whose handlers return results
      return touch(out, 0xf, 0);
    default:  // CLZ
      return touch(out, named(word, 12), named(word, 0));
  }
}

/// An offset that subtracts a register is one that Operand cannot express.
Operand register_offset(uint32_t word, Operand offset) {
  if (bit(word, 23) == 0) offset.shift = Shift::Other;
  return offset;
}

void indexed_access(Instruction& out, uint32_t word, bool loads, unsigned size,
                    const Operand& offset) {
  access(out, loads, size, reg(word, 16), offset);
  index(out, bit(word, 24) != 0, bit(word, 24) == 0 || bit(word, 21) != 0);
}

void word_or_byte(Instruction& out, uint32_t word) {
  const bool is_word = bit(word, 22) == 0;
  indexed_access(out, word, bit(word, 20) != 0, is_word ? 4 : 1,
                 bit(word, 25) != 0 ? register_offset(word, shifted_register(out, word))
                                    : up_or_down(bit(word, 23), field(word, 11, 0)));
  transfer_one(out, reg(word, 12));
  if (is_word) branch_if_pc_is_loaded(out);
}

/// Halfwords, signed bytes and pairs.
void extra_access(Instruction& out, uint32_t word) {
  const uint32_t form = field(word, 6, 5);
  const Operand offset =
      bit(word, 22) != 0 ? up_or_down(bit(word, 23), field(word, 11, 8) << 4U | field(word, 3, 0))
                         : register_offset(word, {reg(word, 0)});
  if (bit(word, 20) == 0 && form >= 2) {
    indexed_access(out, word, form == 2, 8, offset);
    return transfer_list(out, named(word, 12) | named(word | 1U << 12U, 12));
  }
  indexed_access(out, word, bit(word, 20) != 0, form == 2 ? 1 : 2, offset);
  transfer_one(out, reg(word, 12), form >= 2);
}

/// SWP, and exclusive and ordered accesses.
void synchronisation(Instruction& out, uint32_t word) {
  constexpr std::array<unsigned, 4> kSizes = {4, 8, 1, 2};
  const bool loads = bit(word, 20) != 0;
  access(out, loads, kSizes[field(word, 22, 21)], reg(word, 16));
  const unsigned data = loads ? 12 : 0;
  (loads ? out.writes : out.reads) =
      named(word, data) | (out.memory.size == 8 ? named(word | 1U << data, data) : 0);
  if (!loads) out.writes = if_named(word, 12);
  if (bit(word, 23) == 0) return make_atomic(out);
  if (bit(word, 9) != 0) make_exclusive(out);
}

void multiply_or_access(Instruction& out, uint32_t word) {
  if (field(word, 6, 5) != 0) return extra_access(out, word);
  if (bit(word, 24) != 0) return synchronisation(out, word);
  const uint32_t operation = field(word, 23, 21);
  multiply(out, word, operation % 2 != 0 || operation == 2, operation >= 4 || operation == 2);
  if (bit(word, 20) != 0) out.flags_written = SignFlag | ZeroFlag;
}

void media(Instruction& out, uint32_t word) {
  const uint32_t operation = field(word, 24, 20);
  const uint32_t form = field(word, 7, 5);
  if (operation == 0b11111 && form == 7) {
    out.operation = Operation::Trap;  // UDF
  } else if (operation >> 3U == 0b10 || operation == 0b11000) {
    multiply(out, word, true, operation == 0b10100);
  } else if (operation >> 1U == 0b1110) {
    insert_bits(out, reg(word, 12), reg_or_none(word, 0), field(word, 20, 16), field(word, 11, 7));
  } else {
    // Saturations and extractions have a number where the others have their first source.
    const bool has_number = operation >= 0b01000 && bit(word, 21) != 0 && form != 3;
    touch(out, named(word, 12), named(word, 0) | (has_number ? 0 : if_named(word, 16)));
  }
}

/// The instructions whose condition field is 15.
void unconditional(Instruction& out, uint32_t word) {
  if ((word & 0x0ff3fe20U) == 0x01020000) return switch_stack(out);  // CPS with a mode
  if ((word & 0x0e5fffe0U) == 0x084d0500 || (word & 0x0e50ffffU) == 0x08100a00) {
    return transfer_return_state(out, word);
  }
  if ((word & 0x0f100000U) == 0x04000000) return transfer_structures(out, word);
  if (field(word, 27, 26) == 0b11) return coprocessor(out, word);
  if (field(word, 27, 25) == 0b101) {  // BLX
    out.transfer.switches_mode = true;
    return branch_to_label(out, true,
                           2 * signed_bits(field(word, 23, 0) << 1U | bit(word, 24), 25));
  }
  if ((word & 0x0c300000U) != 0x04100000) return;
  access(out, true, 0, reg(word, 16),
         bit(word, 25) != 0 ? register_offset(word, shifted_register(out, word))
                            : up_or_down(bit(word, 23), field(word, 11, 0)));
  make_prefetch(out);
}

void conditional(Instruction& out, uint32_t word) {
  const uint32_t group = field(word, 27, 25);
  if (word == 0xe1a00000) {
    out.operation = Operation::Nop;  // MOV r0, r0
  } else if (group == 0 && (word & 0x90U) == 0x90) {
    multiply_or_access(out, word);
  } else if (group <= 1) {
    if ((word & 0x01900000U) != 0x01000000) return data_processing(out, word);
    return group == 0 ? miscellaneous(out, word) : special_immediate(out, word);
  } else if (group <= 3) {
    return group == 3 && bit(word, 4) != 0 ? media(out, word) : word_or_byte(out, word);
  } else if (group == 4) {
    transfer_multiple(out, word);
    if ((word & 0x00508000U) == 0x00508000) leave_exception(out);
  } else if (group == 5) {
    branch_to_label(out, bit(word, 24) != 0, 4 * signed_bits(field(word, 23, 0), 24));
  } else if (field(word, 27, 24) == 15) {
    out.transfer.kind = Kind::SystemCall;
  } else {
    coprocessor(out, word);
  }
}

}  // namespace

void decode_arm(Instruction& out) {
  const uint32_t word = little_endian(out.bytes);
  out.pc = out.address + 8;
  if (field(word, 31, 28) == 15) return unconditional(out, word);
  conditional(out, word);
  make_conditional(out, field(word, 31, 28));
}

}  // namespace harness::isa
