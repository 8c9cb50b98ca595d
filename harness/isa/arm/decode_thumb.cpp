// Thumb's 16-bit instructions. Encodings: the ARMv7-A Architecture Reference Manual, section A6.2.

#include <array>

#include "harness/isa/arm/shared.hpp"

namespace harness::isa {
namespace {

using namespace arm;

Register low_reg(uint32_t half, unsigned low) {
  return static_cast<Register>(field(half, low + 2, low));
}

void two_low_registers(Instruction& out, uint32_t half) {
  using enum Alu;
  constexpr std::array kOperations = {And, Eor, Mov, Mov, Mov, Adc, Sbc, Mov,
                                      Tst, Rsb, Cmp, Cmn, Orr, Eor, Bic, Mvn};
  constexpr uint32_t kMultiply = 13;  // whose registers and flags are those of EOR
  static_assert(kOperations[kMultiply] == Eor);
  const Alu alu = kOperations[field(half, 9, 6)];
  const Register to = low_reg(half, 0);
  const Register source = low_reg(half, 3);
  if (alu == Rsb) return process_data(out, alu, true, to, source, immediate(0));
  if (alu != Mov) return process_data(out, alu, true, to, to, {source});
  out.reads = mask(source);  // the amount of a shift
  process_data(out, alu, true, to, to, {.reg = to, .shift = Shift::Other});
}

/// ADD, CMP, MOV, BX and BLX of any registers.
void high_registers(Instruction& out, uint32_t half) {
  const Register to = reg(bit(half, 7) << 3U | field(half, 2, 0), 0);
  const Register source = reg(half, 3);
  switch (field(half, 9, 8)) {
    case 0:
      if (to == kPc) out.transfer.kind = Transfer::Kind::Jump;
      return compute(out, Operation::Add, to, to, {source});
    case 1:
      return process_data(out, Alu::Cmp, true, to, to, {source});
    case 2:
      return to == kPc ? branch_to_register(out, source, false) : move(out, to, {source});
    default:
      if (field(half, 1, 0) != 0) return;
      branch_to_register(out, source, bit(half, 7) != 0);
      if (bit(half, 2) != 0) out.writes |= mask(kSp);  // the non-secure state has its own
  }
}

void with_index(Instruction& out, uint32_t half) {
  constexpr std::array<uint8_t, 8> kSizes = {4, 2, 1, 1, 4, 2, 1, 2};
  const uint32_t form = field(half, 11, 9);
  access(out, form >= 3, kSizes[form], low_reg(half, 3), {low_reg(half, 6)});
  transfer_one(out, low_reg(half, 0), form % 4 == 3);
}

void with_offset(Instruction& out, uint32_t half, unsigned size) {
  access(out, bit(half, 11) != 0, size, low_reg(half, 3), immediate(field(half, 10, 6) * size));
  transfer_one(out, low_reg(half, 0));
}

void miscellaneous(Instruction& out, uint32_t half) {
  constexpr uint32_t kWidePush = 0xe92d0000;
  constexpr uint32_t kWidePop = 0xe8bd0000;
  const uint32_t list = field(half, 7, 0);
  if ((half & 0x0500U) == 0x0100) {  // CBZ, CBNZ
    out.reads = mask(low_reg(half, 0));
    return jump_if(out, Condition::Other, out.pc, bit(half, 9) << 6U | field(half, 7, 3) << 1U);
  }
  switch (field(half, 11, 8)) {
    case 0:
      return compute(out, Operation::Add, kSp, kSp,
                     up_or_down(bit(half, 7) ^ 1U, 4 * field(half, 6, 0)));
    case 2:   // extensions
    case 10:  // reversals
      return touch(out, mask(low_reg(half, 0)), mask(low_reg(half, 3)));
    case 4:
    case 5:
      return transfer_multiple(out, kWidePush | bit(half, 8) << 14U | list);
    case 12:
    case 13:
      return transfer_multiple(out, kWidePop | bit(half, 8) << 15U | list);
    case 14:
      return touch(out, mask(0), 0);  // BKPT, for semihosting
    case 15:
      if (field(half, 3, 0) != 0) {
        return compute(out, Operation::IfThen, kNoRegister, kNoRegister, immediate(list));
      }
      out.transfer.sleeps = list == 0x30;
  }
}

void conditional_branch(Instruction& out, uint32_t half) {
  const uint32_t condition = field(half, 11, 8);
  if (condition == 14) {
    out.operation = Operation::Trap;  // UDF
  } else if (condition == 15) {
    out.transfer.kind = Transfer::Kind::SystemCall;
  } else {
    branch_to_label(out, false, 2 * signed_bits(field(half, 7, 0), 8));
    make_conditional(out, condition);
  }
}

void narrow(Instruction& out, uint32_t half) {
  const Register low = low_reg(half, 0);
  const Register high = low_reg(half, 8);
  const uint32_t byte = field(half, 7, 0);
  const uint32_t group = field(half, 15, 11);
  switch (group) {
    case 0:
    case 1:
    case 2:
      return process_data(out, Alu::Mov, true, low, low,
                          shifted(out, low_reg(half, 3), group, field(half, 10, 6)));
    case 3:
      return process_data(
          out, bit(half, 9) != 0 ? Alu::Sub : Alu::Add, true, low, low_reg(half, 3),
          bit(half, 10) != 0 ? immediate(field(half, 8, 6)) : Operand{low_reg(half, 6)});
    case 4:
    case 5:
    case 6:
    case 7:
      return process_data(out, std::array{Alu::Mov, Alu::Cmp, Alu::Add, Alu::Sub}[group % 4], true,
                          high, high, immediate(byte));
    case 8:
      return bit(half, 10) != 0 ? high_registers(out, half) : two_low_registers(out, half);
    case 9:
    case 18:
    case 19:
      access(out, group != 18, 4, group == 9 ? kPc : kSp, immediate(4 * byte));
      return transfer_one(out, high);
    case 10:
    case 11:
      return with_index(out, half);
    case 20:
    case 21:
      return compute(out, Operation::Add, high, group == 20 ? kPc : kSp, immediate(4 * byte));
    case 22:
    case 23:
      return miscellaneous(out, half);
    case 24:
    case 25:
      return transfer_multiple(out,
                               0xe8a00000 | bit(half, 11) << 20U | uint32_t{high} << 16U | byte);
    case 26:
    case 27:
      return conditional_branch(out, half);
    case 28:
      return branch_to_label(out, false, 2 * signed_bits(field(half, 10, 0), 11));
    default:
      return with_offset(out, half, group < 14 ? 4 : group < 16 ? 1 : 2);
  }
}

}  // namespace

void decode_thumb(Instruction& out) {
  const uint32_t bits = little_endian(out.bytes);
  out.pc = out.address + 4;
  if (bits == 0xbf00 || bits == 0x46c0 || bits == 0x8000f3af) {  // 0x46c0 is MOV r8, r8
    out.operation = Operation::Nop;
  } else if (out.bytes.size() == 2) {
    narrow(out, bits);
  } else {
    wide_thumb(out, bits << 16U | bits >> 16U);
  }
  // Literals and ADR are relative to the PC rounded down to a word.
  const bool is_literal = out.memory.base == kPc && out.operation != Operation::TableBranch;
  if (is_literal || (out.first == kPc && out.second.reg == kNoRegister)) out.pc &= ~uint64_t{3};
}

}  // namespace harness::isa
