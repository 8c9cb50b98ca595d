// Thumb's 32-bit instructions. Encodings: the ARMv7-A Architecture Reference Manual, section A6.3,
// and the Armv8-M Architecture Reference Manual.

#include <array>
#include <bit>

#include "harness/isa/arm/shared.hpp"

namespace harness::isa::arm {
namespace {

uint32_t expanded_immediate(uint32_t code) {
  constexpr std::array<uint32_t, 4> kRepeats = {1, 0x00010001, 0x01000100, 0x01010101};
  const uint32_t byte = field(code, 7, 0);
  if (code < 0x400) return byte * kRepeats[field(code, 9, 8)];
  return std::rotr(byte | 0x80U, static_cast<int>(field(code, 11, 7)));
}

uint32_t shift_amount(uint32_t word) { return field(word, 14, 12) << 2U | field(word, 7, 6); }

/// Number 15 as the destination makes a test of it, and as the first source a move.
void data_processing(Instruction& out, uint32_t word, const Operand& right) {
  using enum Alu;
  // PKH and the unallocated codes are taken for EOR, of which nothing but the registers is known.
  constexpr std::array kOperations = {And, Bic, Orr, Orn, Eor, Eor, Eor, Eor,
                                      Add, Eor, Adc, Sbc, Eor, Sub, Rsb, Eor};
  Alu alu = kOperations[field(word, 24, 21)];
  if (reg(word, 8) == kPc) alu = alu == Sub ? Cmp : alu == Add ? Cmn : Tst;
  if (reg(word, 16) == kPc && (alu == Orr || alu == Orn)) alu = alu == Orr ? Mov : Mvn;
  process_data(out, alu, bit(word, 20) != 0, reg(word, 8), reg(word, 16), right);
}

void with_register(Instruction& out, uint32_t word) {
  if (field(word, 31, 20) != 0xea5 || (bit(word, 15) == 0 && (word & 0xdU) != 0xd)) {
    return data_processing(out, word,
                           shifted(out, reg(word, 0), field(word, 5, 4), shift_amount(word)));
  }
  if ((word & 0xdU) != 0xd || (bit(word, 8) == 0 && bit(word, 15) != 0) ||
      (field(word, 15, 14) == 2 && bit(word, 1) != 0)) {  // Armv8.1-M's CSEL and its like
    out.flags_read = flags_tested(field(word, 7, 4));
    return touch(out, named(word, 8), if_named(word, 16) | if_named(word, 0));
  }
  // Its shifts of one register or of a pair, by a register or by a number.
  const RegisterSet result =
      reg(word, 8) == kPc ? named(word, 16) : named(word & ~(1U << 16U), 16) | named(word, 8);
  touch(out, result, result | (bit(word, 1) == 0 ? named(word, 12) : 0));
}

void with_immediate(Instruction& out, uint32_t word) {
  const uint32_t code = bit(word, 26) << 11U | field(word, 14, 12) << 8U | field(word, 7, 0);
  if (bit(word, 25) == 0) {
    return data_processing(out, word, immediate(signed_bits(expanded_immediate(code), 32)));
  }
  const Register to = reg(word, 8);
  switch (field(word, 24, 20)) {
    case 0:   // ADDW
    case 10:  // SUBW
      return compute(out, Operation::Add, to, reg(word, 16), up_or_down(bit(word, 23) ^ 1U, code));
    case 4:
    case 12:
      return move_half(out, bit(word, 23) != 0, to, field(word, 19, 16) << 12U | code);
    case 22:
      return insert_bits(out, to, reg_or_none(word, 16), field(word, 4, 0), shift_amount(word));
    default:
      return touch(out, mask(to), named(word, 16));
  }
}

/// Armv8.1-M's loop instructions take the encodings that BLX leaves free.
void loop(Instruction& out, uint32_t word) {
  if (field(word, 26, 23) != 0) return touch(out, 0, if_named(word, 16));  // BF, a hint
  const int64_t distance = field(word, 10, 1) << 2U | bit(word, 11) << 1U;
  const bool ends = (word & 0x004f0000U) == 0x000f0000;
  if (field(word, 15, 12) != 0b1100) {  // DLS, DLSTP; LCTP and VCTP, which leave LR alone
    return touch(out, ends || bit(word, 11) != 0 ? 0 : mask(kLr), if_named(word, 16));
  }
  out.operation = Operation::Loop;
  if (ends && bit(word, 21) != 0) return branch_to_label(out, false, -distance);  // LE, for ever
  jump_if(out, Condition::Other, out.pc, ends ? -distance : distance);  // LE, LETP; WLS, WLSTP
  touch(out, mask(kLr), ends ? mask(kLr) : named(word, 16));
}

/// A Cortex-M names its special registers by the low byte, which the other cores leave 0.
void write_special(Instruction& out, uint32_t word) {
  const uint32_t special = field(word, 7, 0);
  const bool is_status = special < 4;
  write_status(out, bit(word, 20) != 0 || !is_status, field(word, 11, 8), reg(word, 16));
  const uint32_t own = special & 0x7fU;           // without the bit for the non-secure state
  if (own != 8 && own != 9 && own != 20) return;  // MSP, PSP, CONTROL
  out.operation = Operation::SwitchStack;
  if (special == own) out.writes = mask(kSp);
}

void hint(Instruction& out, uint32_t word) {
  constexpr Register kIp = 12;
  if (bit(word, 8) != 0) return switch_stack(out);  // CPS with a mode
  const uint32_t number = field(word, 10, 0);
  out.transfer.sleeps = number == 3;
  if (number == 0x0d || number == 0x1d) touch(out, mask(kIp), mask(kLr) | mask(kSp));  // PAC
  if (number == 0x2d) touch(out, 0, mask(kIp) | mask(kLr) | mask(kSp));                // AUT
}

void control(Instruction& out, uint32_t word) {
  switch (field(word, 26, 20)) {
    case 0x38:
    case 0x39:
      return write_special(out, word);
    case 0x3a:
      return hint(out, word);
    case 0x3c:  // BXJ
      return touch(out, 0, named(word, 16));
    case 0x3d:  // SUBS PC, LR
      if (field(word, 19, 8) == 0xe8f) leave_exception(out);
      return touch(out, 0, mask(kLr));
    case 0x3e:
    case 0x3f:  // MRS
      if (bit(word, 20) == 0 && field(word, 7, 0) < 4) out.flags_read = kNzcv;
      return touch(out, named(word, 8), 0);
    case 0x7f:
      if (bit(word, 13) != 0) out.operation = Operation::Trap;  // UDF
  }
}

void branch_or_control(Instruction& out, uint32_t word) {
  const uint32_t sign = bit(word, 26);
  const uint32_t j1 = bit(word, 13);
  const uint32_t j2 = bit(word, 11);
  const bool links = bit(word, 14) != 0;
  const bool stays_thumb = bit(word, 12) != 0;
  if (!links && !stays_thumb) {
    if (field(word, 25, 23) == 7) return control(out, word);
    const uint32_t distance =
        sign << 19U | j2 << 18U | j1 << 17U | field(word, 21, 16) << 11U | field(word, 10, 0);
    branch_to_label(out, false, 2 * signed_bits(distance, 20));
    return make_conditional(out, field(word, 25, 22));
  }
  if (!stays_thumb) {
    if (bit(word, 0) != 0) return loop(out, word);
    out.transfer.switches_mode = true;
    out.pc &= ~uint64_t{3};
  }
  const uint32_t distance = sign << 23U | (j1 ^ sign ^ 1U) << 22U | (j2 ^ sign ^ 1U) << 21U |
                            field(word, 25, 16) << 11U | field(word, 10, 0);
  branch_to_label(out, links, 2 * signed_bits(distance, 24));
}

void multiple(Instruction& out, uint32_t word) {
  if (field(word, 31, 16) == 0xe89f) {  // CLRM
    if (bit(word, 15) != 0) out.flags_written = kNzcv;
    return touch(out, field(word, 14, 0), 0);
  }
  if (bit(word, 24) != bit(word, 23)) return transfer_multiple(out, word);
  if (field(word, 15, 5) == 0x600) transfer_return_state(out, word);
}

/// Exclusive and ordered accesses, table branches and TT.
void exclusive(Instruction& out, uint32_t word) {
  const bool loads = bit(word, 20) != 0;
  const Register base = reg(word, 16);
  if (bit(word, 23) == 0) {
    if (!loads) touch(out, named(word, 8), mask(base));
    if (reg(word, 12) == kPc) return;  // TT
    access(out, loads, 4, base, immediate(4 * field(word, 7, 0)));
  } else if (loads && (word & 0xffe0U) == 0xf000) {
    access(out, true, 1 + bit(word, 4), base, shifted_left(reg(word, 0), bit(word, 4)));
    compute(out, Operation::TableBranch, kPc, kNoRegister, {});
    out.transfer.kind = Transfer::Kind::Jump;
    return touch(out, 0, mask(kPc));
  } else {
    access(out, loads, 1U << field(word, 5, 4), base);
    if (!loads) out.writes = if_named(word, 0);
  }
  (loads ? out.writes : out.reads) |= named(word, 12) | (out.memory.size == 8 ? named(word, 8) : 0);
  if (bit(word, 23) == 0 || bit(word, 6) != 0) make_exclusive(out);
}

void pair_or_exclusive(Instruction& out, uint32_t word) {
  if (word == 0xe97fe97f) return touch(out, mask(kSp) | mask(kLr), mask(kLr));  // SG
  if (bit(word, 24) == 0 && bit(word, 21) == 0) return exclusive(out, word);
  access(out, bit(word, 20) != 0, 8, reg(word, 16),
         up_or_down(bit(word, 23), 4 * field(word, 7, 0)));
  index(out, bit(word, 24) != 0, bit(word, 21) != 0);
  transfer_list(out, named(word, 12) | named(word, 8));
}

void single(Instruction& out, uint32_t word) {
  const Register base = reg(word, 16);
  const bool loads = bit(word, 20) != 0;
  const unsigned size = 1U << field(word, 22, 21);
  if (base == kPc || bit(word, 23) != 0) {
    access(out, loads, size, base, up_or_down(bit(word, 23), field(word, 11, 0)));
  } else if (bit(word, 11) != 0) {
    access(out, loads, size, base, up_or_down(bit(word, 9), field(word, 7, 0)));
    index(out, bit(word, 10) != 0, bit(word, 8) != 0);
  } else {
    access(out, loads, size, base, shifted_left(reg(word, 0), field(word, 5, 4)));
  }
  if (loads && reg(word, 12) == kPc && size != 4) return make_prefetch(out);
  transfer_one(out, reg(word, 12), bit(word, 24) != 0);
  if (bit(word, 24) == 0) branch_if_pc_is_loaded(out);
}

/// Shifts by a register, extensions, parallel arithmetic and multiplications.
void registers_only(Instruction& out, uint32_t word) {
  touch(out, if_named(word, 8), if_named(word, 16) | if_named(word, 0));
  if ((word & 0x019000f0U) == 0x00100000) out.flags_written = SignFlag | ZeroFlag | CarryFlag;
  if (field(word, 24, 23) != 3) return touch(out, 0, if_named(word, 12));
  out.writes |= if_named(word, 12);
  if (bit(word, 22) != 0) out.reads |= out.writes;  // a long result is added to
}

}  // namespace

void wide_thumb(Instruction& out, uint32_t word) {
  const uint32_t first = word >> 16U;
  if ((first & 0xfe40U) == 0xe800) return multiple(out, word);
  if ((first & 0xfe40U) == 0xe840) return pair_or_exclusive(out, word);
  if ((first & 0xfe00U) == 0xea00) return with_register(out, word);
  if ((first & 0xec00U) == 0xec00) return coprocessor(out, word);
  if ((first & 0xf800U) == 0xf000) {
    return bit(word, 15) != 0 ? branch_or_control(out, word) : with_immediate(out, word);
  }
  if ((first & 0xff10U) == 0xf900) return transfer_structures(out, word);
  if ((first & 0xfe00U) == 0xf800) return single(out, word);
  registers_only(out, word);
}

}  // namespace harness::isa::arm
