// Encodings: the RISC-V Instruction Set Manual, volume 1, "RV32/64G Instruction Set Listings" and
// "RVC Instruction Set Listings", and the "V" extension.

#include <array>

#include "harness/isa/decoding.hpp"

namespace harness::isa {
namespace {

using Kind = Transfer::Kind;

constexpr Register kRa = 1;
constexpr Register kSp = 2;
/// The link register of the compiler's routines that save registers.
constexpr Register kT0 = 5;

Register reg(uint32_t word, unsigned low) {
  const uint32_t number = field(word, low + 4, low);
  return number == 0 ? kNoRegister : static_cast<Register>(number);
}

/// One of the eight registers that three bits can name.
Register short_reg(uint32_t half, unsigned low) {
  return static_cast<Register>(8 + field(half, low + 2, low));
}

Kind jump_or_call(Register link) { return link == kRa || link == kT0 ? Kind::Call : Kind::Jump; }

void jump_to_register(Instruction& out, Register link, Register base, int64_t offset) {
  compute(out, Operation::Add, kPc, base, immediate(offset));
  out.writes = mask(link);
  out.transfer.kind = link == kNoRegister && base == kRa ? Kind::Return : jump_or_call(link);
}

void branch_on(Instruction& out, Condition condition, Register left, Register right,
               int64_t distance) {
  compute(out, Operation::Compare, kNoRegister, left, {right});
  jump_if(out, condition, out.address, distance);
}

/// `function` and `variant` are the manual's funct3 and funct7.
void arithmetic(Instruction& out, uint32_t function, uint32_t variant, Register to, Register left,
                const Operand& right) {
  Operation operation = Operation::Other;
  if (variant == 0 && function == 0) operation = Operation::Add;
  if (variant == 0 && function == 6) operation = Operation::Or;
  if (variant == 0 && function == 7) operation = Operation::And;
  if (variant == 0x20 && function == 0) operation = Operation::Subtract;
  compute(out, operation, to, left, right);
}

void shift(Instruction& out, Register to, Register source, Shift direction, uint32_t amount) {
  move(out, to, {.reg = source, .shift = direction, .amount = static_cast<uint8_t>(amount)});
}

void with_immediate(Instruction& out, uint32_t word) {
  const uint32_t function = field(word, 14, 12);
  if (function % 4 != 1) {
    return arithmetic(out, function, 0, reg(word, 7), reg(word, 15),
                      immediate(signed_bits(field(word, 31, 20), 12)));
  }
  const Shift direction = function == 1 ? Shift::Left : Shift::Right;
  shift(out, reg(word, 7), reg(word, 15), field(word, 31, 26) == 0 ? direction : Shift::Other,
        field(word, 25, 20));
}

/// The "W" instructions compute 32 bits, and extend the sign.
void make_narrow(Instruction& out) {
  out.width = 4;
  out.is_signed = true;
}

/// Loads and stores of floating-point and vector registers.
void float_access(Instruction& out, uint32_t word, bool loads, int64_t offset) {
  const uint32_t width = field(word, 14, 12);
  if (width >= 1 && width <= 4) {
    return access(out, loads, 1U << width, reg(word, 15), immediate(offset));
  }
  access(out, loads, 0, reg(word, 15));
  if (field(word, 27, 26) == 2) out.reads = mask(reg(word, 20));  // a stride
}

void atomic(Instruction& out, uint32_t word) {
  const uint32_t operation = field(word, 31, 27);
  access(out, operation == 2, 1U << field(word, 13, 12), reg(word, 15));
  touch(out, mask(reg(word, 7)), mask(reg(word, 20)));
  return operation == 2 || operation == 3 ? make_exclusive(out) : make_atomic(out);
}

/// Only comparisons, conversions and moves have a general register.
void floating_point(Instruction& out, uint32_t word) {
  const uint32_t operation = field(word, 31, 27);
  if (operation == 0b10100 || operation == 0b11000 || operation == 0b11100) {
    out.writes = mask(reg(word, 7));
  }
  if (operation == 0b11010 || operation == 0b11110) out.reads = mask(reg(word, 15));
}

void vector(Instruction& out, uint32_t word) {
  const uint32_t form = field(word, 14, 12);
  const bool configures = form == 7;
  if (configures || (form == 2 && field(word, 31, 26) == 0b010000)) out.writes = mask(reg(word, 7));
  if (form == 4 || form == 6 || (configures && field(word, 31, 30) != 3)) {
    out.reads = mask(reg(word, 15));
  }
  if (configures && field(word, 31, 30) == 2) out.reads |= mask(reg(word, 20));
}

void system(Instruction& out, uint32_t word) {
  if (word == 0x73) out.transfer.kind = Kind::SystemCall;
  if (word == 0x00100073 || word == 0xc0001073) out.operation = Operation::Trap;  // EBREAK, UNIMP
  touch(out, mask(reg(word, 7)), bit(word, 14) == 0 ? mask(reg(word, 15)) : 0);
}

void conditional_branch(Instruction& out, uint32_t word) {
  using enum Condition;
  constexpr std::array kConditions = {Equal, NotEqual,       Other, Other,
                                      Less,  GreaterOrEqual, Below, AboveOrEqual};
  const uint32_t distance = bit(word, 31) << 12U | bit(word, 7) << 11U | field(word, 30, 25) << 5U |
                            field(word, 11, 8) << 1U;
  branch_on(out, kConditions[field(word, 14, 12)], reg(word, 15), reg(word, 20),
            signed_bits(distance, 13));
}

void full_size(Instruction& out, uint32_t word) {
  const Register to = reg(word, 7);
  const Register source = reg(word, 15);
  const uint32_t function = field(word, 14, 12);
  const int64_t offset = signed_bits(field(word, 31, 20), 12);
  const int64_t store_offset = signed_bits(field(word, 31, 25) << 5U | field(word, 11, 7), 12);
  const Operand upper = immediate(signed_bits(word & 0xfffff000U, 32));
  switch (field(word, 6, 0)) {
    case 0x03:
      access(out, true, 1U << function % 4, source, immediate(offset));
      return transfer_one(out, to, function < 4);
    case 0x07:
      return float_access(out, word, true, offset);
    case 0x13:
      return with_immediate(out, word);
    case 0x17:  // AUIPC
      return compute(out, Operation::UpperBits, to, kPc, upper);
    case 0x1b:
      if (function != 0) return touch(out, mask(to), mask(source));
      with_immediate(out, word);  // ADDIW
      return make_narrow(out);
    case 0x23:
      access(out, false, 1U << function % 4, source, immediate(store_offset));
      return transfer_one(out, reg(word, 20));
    case 0x27:
      return float_access(out, word, false, store_offset);
    case 0x2f:
      return atomic(out, word);
    case 0x33:
      return arithmetic(out, function, field(word, 31, 25), to, source, {reg(word, 20)});
    case 0x37:  // LUI
      return compute(out, Operation::UpperBits, to, kNoRegister, upper);
    case 0x53:
      return floating_point(out, word);
    case 0x57:
      return vector(out, word);
    case 0x63:
      return conditional_branch(out, word);
    case 0x67:  // JALR
      return jump_to_register(out, to, source, offset);
    case 0x6f:  // JAL
      out.writes = mask(to);
      return branch(out, jump_or_call(to), out.address,
                    signed_bits(bit(word, 31) << 20U | field(word, 19, 12) << 12U |
                                    bit(word, 20) << 11U | field(word, 30, 21) << 1U,
                                21));
    case 0x73:
      return system(out, word);
    case 0x0f:  // fences, and the management of caches
      return touch(out, 0, mask(source));
    case 0x43:  // fused multiplications
    case 0x47:
    case 0x4b:
    case 0x4f:
      return;
    default:
      return touch(out, mask(to), mask(source) | mask(reg(word, 20)));
  }
}

/// The low two bits of funct3 choose a double, a word or a doubleword, and the top one a store.
void compressed_access(Instruction& out, uint32_t half, Register data, Register base,
                       uint32_t offset) {
  const uint32_t form = field(half, 14, 13);
  access(out, bit(half, 15) == 0, form == 2 ? 4 : 8, base, immediate(offset));
  if (form != 1) transfer_one(out, data, true);
}

void quadrant_0(Instruction& out, uint32_t half) {
  const Register data = short_reg(half, 2);
  const Register base = short_reg(half, 7);
  if (field(half, 15, 13) == 0) {  // C.ADDI4SPN
    return compute(out, Operation::Add, data, kSp,
                   immediate(field(half, 10, 7) << 6U | field(half, 12, 11) << 4U |
                             bit(half, 5) << 3U | bit(half, 6) << 2U));
  }
  if (field(half, 15, 13) == 4) return touch(out, mask(data), mask(data) | mask(base));  // Zcb
  compressed_access(out, half, data, base,
                    field(half, 12, 10) << 3U | bit(half, 5) << 6U |
                        bit(half, 6) << (bit(half, 13) != 0 ? 7U : 2U));
}

void compressed_arithmetic(Instruction& out, uint32_t half, uint32_t six_bits) {
  constexpr std::array kOperations = {Operation::Subtract, Operation::Other, Operation::Or,
                                      Operation::And};
  const Register to = short_reg(half, 7);
  const uint32_t form = field(half, 11, 10);
  if (form < 2) return shift(out, to, to, form == 0 ? Shift::Right : Shift::Other, six_bits);
  if (form == 2) return compute(out, Operation::And, to, to, immediate(signed_bits(six_bits, 6)));
  compute(out, bit(half, 12) == 0 ? kOperations[field(half, 6, 5)] : Operation::Other, to, to,
          {short_reg(half, 2)});
}

void quadrant_1(Instruction& out, uint32_t half) {
  const Register to = reg(half, 7);
  const uint32_t top = bit(half, 12);
  const uint32_t six_bits = top << 5U | field(half, 6, 2);
  const int64_t small = signed_bits(six_bits, 6);
  switch (field(half, 15, 13)) {
    case 1:  // C.ADDIW
      make_narrow(out);
      [[fallthrough]];
    case 0:  // C.ADDI
      return compute(out, Operation::Add, to, to, immediate(small));
    case 2:  // C.LI
      return move(out, to, immediate(small));
    case 3:  // C.LUI, C.ADDI16SP
      if (to != kSp) {
        return compute(out, Operation::UpperBits, to, kNoRegister, immediate(small * 4096));
      }
      return compute(
          out, Operation::Add, kSp, kSp,
          immediate(signed_bits(top << 9U | field(half, 4, 3) << 7U | bit(half, 5) << 6U |
                                    bit(half, 2) << 5U | bit(half, 6) << 4U,
                                10)));
    case 4:
      return compressed_arithmetic(out, half, six_bits);
    case 5:  // C.J
      return branch(out, Kind::Jump, out.address,
                    signed_bits(top << 11U | bit(half, 8) << 10U | field(half, 10, 9) << 8U |
                                    bit(half, 6) << 7U | bit(half, 7) << 6U | bit(half, 2) << 5U |
                                    bit(half, 11) << 4U | field(half, 5, 3) << 1U,
                                12));
    default:  // C.BEQZ, C.BNEZ
      return branch_on(out, bit(half, 13) == 0 ? Condition::Equal : Condition::NotEqual,
                       short_reg(half, 7), kNoRegister,
                       signed_bits(top << 8U | field(half, 6, 5) << 6U | bit(half, 2) << 5U |
                                       field(half, 11, 10) << 3U | field(half, 4, 3) << 1U,
                                   9));
  }
}

void quadrant_2(Instruction& out, uint32_t half) {
  const Register to = reg(half, 7);
  const Register source = reg(half, 2);
  const uint32_t top = bit(half, 12);
  const uint32_t function = field(half, 15, 13);
  if (function == 0) return shift(out, to, to, Shift::Left, top << 5U | field(half, 6, 2));
  if (function != 4) {
    // The bits of the offset that alignment leaves free hold its top bits instead.
    const bool loads = function < 4;
    const uint32_t packed = loads ? top << 5U | field(half, 6, 2) : field(half, 12, 7);
    const uint32_t low = packed % (bit(half, 13) != 0 ? 8 : 4);
    return compressed_access(out, half, loads ? to : source, kSp, (packed - low) | low << 6U);
  }
  if (source != kNoRegister) {  // C.ADD, C.MV
    return compute(out, Operation::Add, to, top != 0 ? to : kNoRegister, {source});
  }
  if (to != kNoRegister) return jump_to_register(out, top != 0 ? kRa : kNoRegister, to, 0);
  if (top != 0) out.operation = Operation::Trap;  // C.EBREAK
}

}  // namespace

void decode_riscv(Instruction& out) {
  const uint32_t word = little_endian(out.bytes);
  out.pc = out.address;
  if (word == 0 || word == 1 || word == 0x13) {
    out.operation = word == 0 ? Operation::Trap : Operation::Nop;
    return;
  }
  constexpr std::array kQuadrants = {quadrant_0, quadrant_1, quadrant_2, full_size};
  kQuadrants[word % 4](out, word);
}

}  // namespace harness::isa
