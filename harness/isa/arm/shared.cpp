// Encodings: the Arm Architecture Reference Manuals for ARMv7-A (chapters A5 to A7) and Armv8-M.

#include "harness/isa/arm/shared.hpp"

#include <array>
#include <bit>

namespace harness::isa::arm {
namespace {

Operation operation_of(Alu alu) {
  using enum Operation;
  constexpr std::array kOperations = {And,   Other, Subtract, ReverseSubtract, Add,     Other,
                                      Other, Other, Other,    Other,           Compare, Other,
                                      Or,    Add,   AndNot,   OrNot,           OrNot};
  return kOperations[static_cast<size_t>(alu)];
}

/// VLDR, VLDM, LDC and their stores.
void coprocessor_access(Instruction& out, uint32_t word) {
  const bool is_half = field(word, 11, 8) == 9;
  const bool is_before = bit(word, 24) != 0;
  const bool writes_back = bit(word, 21) != 0;
  const uint32_t distance = field(word, 7, 0) * (is_half ? 2 : 4);
  const uint32_t one = is_half ? 2 : 4U << bit(word, 8);
  const uint32_t size = is_before && !writes_back ? one : distance;
  access(out, bit(word, 20) != 0, field(word, 11, 10) == 2 ? size : 0, reg(word, 16),
         up_or_down(bit(word, 23), distance));
  index(out, is_before, writes_back);
}

/// MVE's loads and stores, and those of the floating-point system registers.
void vector_access(Instruction& out, uint32_t word) {
  const uint32_t scale = field(word, 8, 7);
  const bool loads = bit(word, 20) != 0;
  const bool is_before = bit(word, 24) != 0;
  const bool writes_back = bit(word, 21) != 0;
  const bool is_whole = bit(word, 12) != 0;
  if (bit(word, 28) != 0 && is_whole) {
    if (is_before) return access(out, loads, 0, kNoRegister, {.shift = Shift::Other});  // a gather
    access(out, loads, 0, reg(word, 16));  // VLD2, VLD4
    if (writes_back) out.writeback = {reg(word, 16), immediate(32 << bit(word, 0))};
    return;
  }
  if (!is_before && !writes_back) {  // a gather with a scalar base
    return access(out, loads, 0, reg(word, 16), {.shift = Shift::Other});
  }
  if (is_whole || scale == 3) {
    access(out, loads, scale == 3 ? 4 : 16, reg(word, 16),
           up_or_down(bit(word, 23), field(word, 6, 0) << (scale == 3 ? 2 : scale)));
  } else {  // it widens or narrows
    access(out, loads, 16U >> (scale - bit(word, 19)) % 4, reg(word & ~(1U << 19U), 16),
           up_or_down(bit(word, 23), field(word, 6, 0) << bit(word, 19)));
  }
  index(out, is_before, writes_back);
}

/// MVE's arithmetic. The groups that have general registers are taken as a whole.
void vector_arithmetic(Instruction& out, uint32_t word) {
  const RegisterSet odd = mask(2 * field(word, 3, 1) + 1);
  RegisterSet results = 0;
  if (bit(word, 23) != 0) {  // reductions and VSHLC
    results = named(word, 12) | mask(2 * field(word, 15, 13)) | mask(2 * field(word, 22, 20) + 1) |
              (field(word, 7, 6) == 3 ? named(word, 0) : 0);
  }
  const bool is_last_size = field(word, 21, 20) == 3;
  const bool is_comparison = (word & 0x00810f00U) == 0x00010f00;
  if (is_comparison && bit(word, 28) == 0 && !is_last_size) {  // VIDUP and its like
    results = mask(2 * field(word, 19, 17));
  } else if (is_comparison && (word & 0x0040e000U) != 0 &&
             !(is_last_size && (word & 0x1041U) == 1)) {  // but not VPSEL
    out.operation = Operation::PredicateBlock;
  }
  constexpr RegisterSet kAllowed = 0x5fff;
  touch(out, results & kAllowed,
        (results | (bit(word, 6) != 0 ? named(word, 0) | odd : 0)) & kAllowed);
}

}  // namespace

void process_data(Instruction& out, Alu alu, bool sets_flags, Register to, Register left,
                  const Operand& right) {
  const bool only_tests = alu >= Alu::Tst && alu <= Alu::Cmn;
  const bool only_moves = alu == Alu::Mov || alu == Alu::Mvn;
  compute(out, operation_of(alu), only_tests ? kNoRegister : to, only_moves ? kNoRegister : left,
          right);
  if (alu >= Alu::Adc && alu <= Alu::Rsc) out.flags_read |= CarryFlag;
  if (!sets_flags) return;
  const bool is_arithmetic =
      (alu >= Alu::Sub && alu <= Alu::Rsc) || alu == Alu::Cmp || alu == Alu::Cmn;
  const bool may_carry = right.shift != Shift::Left || right.amount != 0 ||
                         right.immediate != (right.immediate & 0xff);
  out.flags_written = is_arithmetic ? kNzcv : SignFlag | ZeroFlag | (may_carry ? CarryFlag : 0);
}

Operand shifted(Instruction& out, Register source, uint32_t type, uint32_t amount) {
  if (type == 0) return shifted_left(source, amount);
  if (type == 3 && amount == 0) out.flags_read |= CarryFlag;  // RRX
  return {.reg = source,
          .shift = type == 1 ? Shift::Right : Shift::Other,
          .amount = static_cast<uint8_t>(amount == 0 ? 32 : amount)};
}

void move_half(Instruction& out, bool is_top, Register to, uint32_t half) {
  if (!is_top) return compute(out, Operation::LowerHalf, to, kNoRegister, immediate(half));
  compute(out, Operation::InsertHalf, to, to, {.amount = 16, .immediate = half});
}

void insert_bits(Instruction& out, Register to, Register source, uint32_t high, uint32_t low) {
  if (source != kNoRegister) return touch(out, mask(to), mask(to) | mask(source));
  const uint32_t cleared = ((2U << high) - 1) >> low << low;
  compute(out, Operation::AndNot, to, to, immediate(cleared));
}

void index(Instruction& out, bool is_before, bool writes_back) {
  if (writes_back) out.writeback = {out.memory.base, out.memory.offset};
  if (!is_before) out.memory.offset = {};
}

/// A jump through memory is a return if that is the stack.
void branch_if_pc_is_loaded(Instruction& out) {
  if ((out.writes & mask(kPc)) == 0) return;
  out.transfer.kind = out.memory.base == kSp ? Transfer::Kind::Return : Transfer::Kind::Jump;
}

void branch_to_register(Instruction& out, Register target, bool links) {
  move(out, kPc, {target});
  out.transfer.kind = target == kLr ? Transfer::Kind::Return : Transfer::Kind::Jump;
  if (!links) return;
  out.transfer.kind = Transfer::Kind::Call;
  out.writes = mask(kLr);
}

void branch_to_label(Instruction& out, bool links, int64_t distance) {
  branch(out, links ? Transfer::Kind::Call : Transfer::Kind::Jump, out.pc, distance);
  if (links) out.writes = mask(kLr);
}

void leave_exception(Instruction& out) {
  out.transfer = kExceptionReturn;
  out.flags_written = kNzcv;
  out.writes |= mask(kSp);
}

void switch_stack(Instruction& out) {
  out.operation = Operation::SwitchStack;
  out.writes |= mask(kSp);
}

void write_status(Instruction& out, bool is_saved, uint32_t fields, Register source) {
  out.reads = mask(source);
  if (is_saved) return;
  if (bit(fields, 3) != 0) out.flags_written = kNzcv;
  if (bit(fields, 0) != 0) out.writes = mask(kSp);  // another mode has another stack pointer
  if (fields == 1 && source != kNoRegister) out.operation = Operation::WriteControl;
}

void transfer_multiple(Instruction& out, uint32_t word) {
  const int size = 4 * std::popcount(field(word, 15, 0));
  const bool is_up = bit(word, 23) != 0;
  const int lowest = (is_up ? 0 : -size) + (bit(word, 24) == bit(word, 23) ? 4 : 0);
  access(out, bit(word, 20) != 0, static_cast<unsigned>(size), reg(word, 16), immediate(lowest));
  if (size != 0) transfer_list(out, field(word, 14, 0) | (bit(word, 15) != 0 ? mask(kPc) : 0));
  if (bit(word, 21) != 0 && (out.writes & named(word, 16)) == 0) {
    out.writeback = {reg(word, 16), immediate(is_up ? size : -size)};
  }
  branch_if_pc_is_loaded(out);
}

void transfer_return_state(Instruction& out, uint32_t word) {
  const bool loads = bit(word, 20) != 0;
  access(out, loads, 8, reg(word, 16), {.shift = Shift::Other});
  if (bit(word, 21) != 0) out.writes = named(word, 16);
  if (loads) return leave_exception(out);
  out.operation = Operation::SwitchStack;
  out.reads = mask(kLr);
}

void transfer_structures(Instruction& out, uint32_t word) {
  constexpr std::array<uint8_t, 16> kRegisters = {4, 4, 4, 4, 3, 3, 3, 1, 2, 2, 2};
  uint32_t size = 8U * kRegisters[field(word, 11, 8)];
  if (bit(word, 23) != 0) {  // one lane
    const uint32_t scale = field(word, 11, 10) == 3 ? field(word, 7, 6) : field(word, 11, 10);
    size = (field(word, 9, 8) + 1) << (scale == 3 ? 2 : scale);
  }
  access(out, bit(word, 21) != 0, size, reg(word, 16));
  const Register step = reg(word, 0);
  if (step != kPc) out.writeback = {reg(word, 16), step == kSp ? immediate(size) : Operand{step}};
}

void coprocessor(Instruction& out, uint32_t word) {
  const uint32_t number = field(word, 11, 8);
  const bool is_mve = out.set == InstructionSet::Thumb && number >= 14;
  const bool to_core = bit(word, 20) != 0;
  if (field(word, 25, 24) == 3) return;
  if (field(word, 31, 28) == 15 && number >= 8 && number < 14) {  // Armv8's additions
    if ((word & 0x03800c50U) == 0x02000800 && number != 8) {
      out.flags_read = SignFlag | ZeroFlag | OverflowFlag;  // VSEL
    }
    return;
  }
  if (bit(word, 25) != 0) {
    if (bit(word, 4) == 0) return is_mve ? vector_arithmetic(out, word) : void();
    if (!to_core) return touch(out, 0, named(word, 12));  // MCR, VMOV, VMSR, VDUP
    if (reg(word, 12) == kPc) out.flags_written = kNzcv;  // MRC, VMOV, VMRS
    return touch(out, if_named(word, 12), 0);
  }
  if (is_mve && field(word, 24, 23) == 0 && bit(word, 21) == 0 && (word & 0x1fe0U) == 0x0f00) {
    // VMOV of two lanes looks like MCRR and MRRC of coprocessor 15.
    const RegisterSet both = if_named(word, 0) | if_named(word, 16);
    touch(out, to_core ? 0 : both, both);
  }
  if (field(word, 24, 23) == 0 && bit(word, 21) == 0) {  // MCRR, MRRC, VMOV of two registers
    (to_core ? out.writes : out.reads) |= if_named(word, 12) | if_named(word, 16);
    return;
  }
  return is_mve ? vector_access(out, word) : coprocessor_access(out, word);
}

}  // namespace harness::isa::arm
