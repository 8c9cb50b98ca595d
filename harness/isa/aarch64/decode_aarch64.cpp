// Encodings: the Arm Architecture Reference Manual for A-profile, "A64 instruction set encoding".

#include <array>
#include <bit>

#include "harness/isa/aarch64/fields.hpp"

namespace harness::isa {
namespace {

using aarch64::kSp;
using aarch64::named;
using aarch64::reg;
using aarch64::reg_or_sp;
using Kind = Transfer::Kind;

constexpr Register kLr = 30;

void compute_sized(Instruction& out, uint32_t word, Operation operation, Register to, Register left,
                   const Operand& right) {
  compute(out, operation, to, left, right);
  if (bit(word, 31) == 0) out.width = 4;
}

void add_or_subtract(Instruction& out, uint32_t word, bool allows_sp, const Operand& right) {
  const bool sets_flags = bit(word, 29) != 0;
  const Register to = allows_sp && !sets_flags ? reg_or_sp(word, 0) : reg(word, 0);
  const Operation difference = to == kNoRegister ? Operation::Compare : Operation::Subtract;
  compute_sized(out, word, bit(word, 30) != 0 ? difference : Operation::Add, to,
                allows_sp ? reg_or_sp(word, 5) : reg(word, 5), right);
  if (sets_flags) out.flags_written = kNzcv;
}

void logical(Instruction& out, uint32_t word, Register to, bool inverts, const Operand& right) {
  const uint32_t form = field(word, 30, 29);
  Operation operation = inverts ? Operation::AndNot : Operation::And;
  if (form == 1) operation = inverts ? Operation::OrNot : Operation::Or;
  if (form == 2) operation = Operation::Other;
  if (form == 3) out.flags_written = kNzcv;
  compute_sized(out, word, operation, form == 3 ? reg(word, 0) : to, reg(word, 5), right);
}

/// The immediate of a logical instruction: a rotated run of ones, repeated to fill the register.
int64_t bit_mask(uint32_t word) {
  const uint32_t size = std::bit_floor(bit(word, 22) << 6U | field(~word, 15, 10) | 1U);
  uint64_t value = (uint64_t{2} << field(word, 15, 10) % size) - 1;
  for (uint32_t filled = size; filled < 64; filled *= 2) value |= value << filled;
  value = std::rotr(value, static_cast<int>(field(word, 21, 16)));
  return static_cast<int64_t>(bit(word, 31) != 0 ? value : value & UINT32_MAX);
}

void move_wide(Instruction& out, uint32_t word) {
  const Register to = reg(word, 0);
  const auto shift = static_cast<uint8_t>(16 * field(word, 22, 21));
  if (field(word, 30, 29) == 3) {
    return compute_sized(out, word, Operation::InsertHalf, to, to,
                         {.amount = shift, .immediate = field(word, 20, 5)});
  }
  const uint64_t value = uint64_t{field(word, 20, 5)} << shift;
  compute_sized(out, word, Operation::Add, to, kNoRegister,
                immediate(static_cast<int64_t>(bit(word, 30) != 0 ? value : ~value)));
}

/// ADR and ADRP.
void form_address(Instruction& out, uint32_t word) {
  constexpr int64_t kPage = 4096;
  const int64_t distance = signed_bits(field(word, 23, 5) << 2U | field(word, 30, 29), 21);
  if (bit(word, 31) == 0) {
    return compute(out, Operation::Add, reg(word, 0), kPc, immediate(distance));
  }
  out.pc -= out.pc % kPage;
  compute(out, Operation::UpperBits, reg(word, 0), kPc, immediate(distance * kPage));
}

void process_immediate(Instruction& out, uint32_t word) {
  switch (field(word, 25, 23)) {
    case 0:
    case 1:
      return form_address(out, word);
    case 2:
      return add_or_subtract(out, word, true, immediate(field(word, 21, 10) << 12 * bit(word, 22)));
    case 3:
      if (bit(word, 22) != 0) return touch(out, named(word, 0), named(word, 5));  // SMAX, SMIN
      return touch(out, mask(reg_or_sp(word, 0)), mask(reg_or_sp(word, 5)));      // ADDG, SUBG
    case 4:
      return logical(out, word, reg_or_sp(word, 0), false, immediate(bit_mask(word)));
    case 5:
      return move_wide(out, word);
    case 6:  // bit fields, of which BFM keeps a part of its destination
      return touch(out, named(word, 0), named(word, 5) | (bit(word, 29) != 0 ? named(word, 0) : 0));
    default:  // AUTIASPPC; EXTR
      if (bit(word, 30) != 0) return touch(out, mask(kLr), mask(kLr) | mask(kSp));
      return touch(out, named(word, 0), named(word, 5) | named(word, 16));
  }
}

void with_carry(Instruction& out, uint32_t word) {
  const bool is_sum = field(word, 15, 10) == 0;  // and not RMIF or SETF
  touch(out, is_sum ? named(word, 0) : 0, named(word, 5) | (is_sum ? named(word, 16) : 0));
  out.flags_read = is_sum ? uint8_t{CarryFlag} : kNzcv;
  if (bit(word, 29) != 0) out.flags_written = kNzcv;
}

void one_or_two_sources(Instruction& out, uint32_t word) {
  const RegisterSet first_or_sp = mask(reg_or_sp(word, 5));
  const uint32_t operation = field(word, 15, 10);
  if (bit(word, 30) != 0) {
    if (bit(word, 16) == 0) return touch(out, named(word, 0), named(word, 5));
    if (bit(word, 15) != 0) return touch(out, mask(kLr), mask(kLr) | first_or_sp | mask(kSp));
    // Pointer authentication, with or without a modifier
    return touch(out, named(word, 0), named(word, 0) | (operation < 8 ? first_or_sp : 0));
  }
  if (bit(word, 29) != 0) out.flags_written = kNzcv;                         // SUBPS
  const bool has_tags = operation == 0 || operation == 4 || operation == 5;  // SUBP, IRG, GMI
  touch(out, operation == 4 ? mask(reg_or_sp(word, 0)) : named(word, 0),
        (has_tags ? first_or_sp : named(word, 5)) |
            (operation == 0 || operation == 12 ? mask(reg_or_sp(word, 16)) : named(word, 16)));
}

void process_registers(Instruction& out, uint32_t word) {
  constexpr std::array kShifts = {Shift::Left, Shift::Right, Shift::Other, Shift::Other};
  if (bit(word, 28) == 0) {
    const Operand shifted = {.reg = reg(word, 16),
                             .shift = kShifts[field(word, 23, 22)],
                             .amount = static_cast<uint8_t>(field(word, 15, 10))};
    if (bit(word, 24) == 0) return logical(out, word, reg(word, 0), bit(word, 21) != 0, shifted);
    if (bit(word, 21) == 0) return add_or_subtract(out, word, false, shifted);
    return add_or_subtract(out, word, true, aarch64::extended(word, field(word, 12, 10)));
  }
  switch (field(word, 24, 21)) {
    case 0:
      if (field(word, 15, 13) != 1) return with_carry(out, word);
      return touch(out, mask(reg_or_sp(word, 0)), mask(reg_or_sp(word, 5)) | named(word, 16));
    case 2:  // CCMP, CCMN
      out.flags_read = flags_tested(field(word, 15, 12));
      out.flags_written = kNzcv;
      return touch(out, 0, named(word, 5) | (bit(word, 11) == 0 ? named(word, 16) : 0));
    case 4:  // CSEL and its like
      out.flags_read = flags_tested(field(word, 15, 12));
      return touch(out, named(word, 0), named(word, 5) | named(word, 16));
    case 6:
      return one_or_two_sources(out, word);
    default:  // multiplications
      return touch(out, named(word, 0), named(word, 5) | named(word, 10) | named(word, 16));
  }
}

void hint(Instruction& out, uint32_t number) {
  if (number == 0) out.operation = Operation::Nop;
  out.transfer.sleeps = number == 3;
  // Pointer authentication: XPACLRI; that of x17 by x16; and that of x30 by zero or by sp.
  if (number == 7) touch(out, mask(kLr), mask(kLr));
  if (number / 8 == 1) touch(out, mask(17), mask(17) | mask(16));
  if (number / 8 == 3) touch(out, mask(kLr), mask(kLr) | (number % 2 != 0 ? mask(kSp) : 0));
  if (number == 40) touch(out, mask(16), mask(16));  // CHKFEAT
}

void system(Instruction& out, uint32_t word) {
  if ((word & 0xfffff01fU) == 0xd503201f) return hint(out, field(word, 11, 5));
  const bool is_read = bit(word, 21) != 0;
  (is_read ? out.writes : out.reads) = named(word, 0);
  if (bit(word, 22) != 0) touch(out, out.writes << 1U, out.reads << 1U);  // a pair of registers
  if ((word & 0xffdfffe0U) == 0xd51b4200) (is_read ? out.flags_read : out.flags_written) = kNzcv;
  if ((word & 0xffffff9fU) == 0xd500401f) out.flags_read = out.flags_written = kNzcv;  // CFINV
  if (aarch64::is_block_zeroing(word)) {
    access(out, false, 0, reg(word, 0));
    out.operation = Operation::ZeroBlock;
  }
  if ((word & 0xfffff0ffU) == 0xd50040bf || (word & 0xffffffe0U) == 0xd5184200) {  // MSR SPSel
    out.operation = Operation::SwitchStack;
    out.writes = mask(kSp);
  }
}

/// BR, BLR, RET, ERET and their authenticating forms.
void branch_to_register(Instruction& out, uint32_t word) {
  const uint32_t operation = field(word, 23, 21);
  if (operation >= 4) out.writes = mask(kSp);  // ERET, DRPS
  if (operation == 4) {
    out.transfer = kExceptionReturn;
    return;
  }
  const bool authenticates = bit(word, 11) != 0;
  move(out, kPc, {operation == 2 && authenticates ? kLr : reg(word, 5)});
  if (authenticates) out.reads = mask(reg_or_sp(word, 0));
  if (operation == 1) out.writes = mask(kLr);
  out.transfer.kind = operation == 1 ? Kind::Call : operation == 2 ? Kind::Return : Kind::Jump;
}

void branch_or_system(Instruction& out, uint32_t word) {
  const int64_t near = 4 * signed_bits(field(word, 23, 5), 19);
  if (field(word, 30, 26) == 0b00101) {  // B, BL
    if (bit(word, 31) != 0) out.writes = mask(kLr);
    branch(out, bit(word, 31) != 0 ? Kind::Call : Kind::Jump, out.pc,
           4 * signed_bits(field(word, 25, 0), 26));
  } else if (field(word, 31, 24) == 0x54) {  // B.cond
    jump_if(out, Condition::Always, out.pc, near);
    make_conditional(out, field(word, 3, 0));
  } else if (field(word, 31, 24) == 0x55) {  // RETAASPPC, RETABSPPC
    out.reads = mask(kLr) | mask(kSp);
    out.transfer.kind = Kind::Return;
  } else if (field(word, 30, 26) == 0b01101) {  // CBZ, CBNZ; TBZ, TBNZ
    out.reads = named(word, 0);
    jump_if(out, Condition::Other, out.pc,
            bit(word, 25) == 0 ? near : 4 * signed_bits(field(word, 18, 5), 14));
  } else if (field(word, 31, 25) == 0b1101011) {
    branch_to_register(out, word);
  } else if ((word & 0xffe0001cU) == 0xd4000000) {  // SVC, HVC, SMC
    out.transfer.kind = Kind::SystemCall;
  } else if (field(word, 31, 21) == 0x6a1 || field(word, 31, 21) == 0x6a2) {  // BRK, HLT
    out.operation = Operation::Trap;
  } else if (field(word, 31, 24) == 0xd5) {
    system(out, word);
  }
}

/// Only conversions, moves, comparisons and selections have general registers or flags.
void floating_point(Instruction& out, uint32_t word) {
  if ((word & 0xbfe0ec00U) == 0x0e002c00) out.writes = named(word, 0);  // SMOV, UMOV
  if ((word & 0xbfe0ec00U) == 0x0e000c00) out.reads = named(word, 5);   // DUP, INS
  if ((word & 0x5f000000U) != 0x1e000000) return;
  if (bit(word, 21) == 0 || field(word, 15, 10) == 0) {
    const uint32_t operation = field(word, 18, 16);
    if (operation / 2 == 1 || operation == 7) return touch(out, 0, named(word, 5));
    if (field(word, 23, 16) == 0x7e) out.flags_written = kNzcv;  // FJCVTZS
    return touch(out, named(word, 0), 0);
  }
  if (bit(word, 10) != 0) out.flags_read = flags_tested(field(word, 15, 12));  // FCCMP, FCSEL
  if (field(word, 11, 10) == 1 || field(word, 13, 10) == 8) out.flags_written = kNzcv;  // FCMP
}

/// SVE and SME. The groups that have general registers or flags are taken as a whole.
void scalable_vector(Instruction& out, uint32_t word) {
  const uint32_t group = field(word, 31, 24);
  if ((word & 0xffa0f000U) == 0x04205000) {  // ADDVL, ADDPL
    return compute(out, bit(word, 10) != 0 ? Operation::Subtract : Operation::Add,
                   reg_or_sp(word, 0), reg_or_sp(word, 16), {.shift = Shift::Other});
  }
  constexpr RegisterSet kSliceIndexes = 0xff00;  // SME's w8 to w15
  const bool is_sme = bit(word, 26) == 0;
  out.reads = named(word, 0) | mask(reg_or_sp(word, 5)) | named(word, 16) |
              (is_sme || group == 0x25 ? kSliceIndexes : 0);
  if (bit(word, 31) != 0 && (!is_sme || field(word, 30, 29) % 2 != 0)) {
    const bool stores = is_sme ? bit(word, 21) != 0 : field(word, 30, 29) == 3;
    return access(out, !stores, 0, reg_or_sp(word, 5), {.shift = Shift::Other});
  }
  const uint32_t form = field(word, 15, 12);
  const bool counts = group == 0x04 && (form == 5 || form >= 14);  // RDVL, CNT, INC, DEC
  const bool extracts = group == 0x05 && form / 2 == 5;            // LAST, CLAST
  const bool counts_predicate = group == 0x25 && form / 4 == 2;    // CNTP, INCP, DECP
  if (bit(word, 21) != 0 && (counts || extracts || counts_predicate)) out.writes = named(word, 0);
  if (group == 0xc0) out.writes = named(word, 0);                                // MOVT
  if (group == 0x25) out.flags_read = kNzcv;                                     // CTERM
  if (group % 0x20 == 5 ? group > 5 : group == 0x24) out.flags_written = kNzcv;  // comparisons
}

}  // namespace

void decode_aarch64(Instruction& out) {
  const uint32_t word = little_endian(out.bytes);
  const uint32_t group = field(word, 28, 25);
  out.pc = out.address;
  if (group >> 1U == 0b100) return process_immediate(out, word);
  if (group >> 1U == 0b101) return branch_or_system(out, word);
  if ((group & 0b0101U) == 0b0100) return aarch64::load_or_store(out, word);
  if ((group & 0b0111U) == 0b0101) return process_registers(out, word);
  if ((group & 0b0111U) == 0b0111) return floating_point(out, word);
  if (group == 0b0010 || (group == 0 && bit(word, 31) != 0)) return scalable_vector(out, word);
  if (word >> 16U == 0) out.operation = Operation::Trap;  // UDF
}

}  // namespace harness::isa
