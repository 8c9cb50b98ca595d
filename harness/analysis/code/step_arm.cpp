// Encodings: the ARMv7-A Architecture Reference Manual, chapters A5 (ARM) and A6 (Thumb).

#include <bit>

#include "harness/analysis/code/step.hpp"
#include "harness/isa/bits.hpp"

namespace harness::code {
namespace {

using isa::bit;
using isa::field;

constexpr uint32_t kSp = 13;
constexpr uint32_t kPc = 15;

uint32_t reg(uint32_t number) { return number == kPc ? Step::kPc : number; }
uint64_t offset(uint32_t distance, uint32_t up) {
  return up != 0 ? distance : 0 - uint64_t{distance};
}

/// As the base of an address, the PC is rounded down to a word.
Step based(uint32_t to, uint32_t base, uint64_t distance, uint64_t pc) {
  return base == kPc ? Step::constant(to, (pc & ~uint64_t{3}) + distance)
                     : Step::sum(to, base, distance);
}

Step load_list(uint32_t base, uint32_t list) {
  if (base == kSp) return Step::other(0, list);
  const auto count = static_cast<uint32_t>(std::popcount(list));
  return Step::sum(Step::kNone, base, 0).load(4 * count).also_writing(list | Step::mask(base));
}

/// Floating point, SIMD and coprocessors, whose low 28 bits are the same in ARM and Thumb.
Step coprocessor(uint32_t word, uint64_t pc) {
  const uint32_t base = field(word, 19, 16);
  if ((word & 0x0f300c00U) == 0x0d100800) {  // VLDR
    const bool half = bit(word, 9) == 0;
    const uint64_t distance = offset(field(word, 7, 0) << (half ? 1U : 2U), bit(word, 23));
    return based(Step::kNone, base, distance, pc).load(half ? 2 : 4U << bit(word, 8));
  }
  return Step::other(0, Step::mask(base) | Step::mask(field(word, 15, 12)));
}

/// VLD1 of whole registers, by the low 24 bits that ARM and Thumb share.
Step vector_load(uint32_t word) {
  const uint32_t base = field(word, 19, 16);
  const uint32_t type = field(word, 11, 8);
  const uint64_t written = field(word, 3, 0) != kPc ? Step::mask(base) : 0;
  if (field(word, 23, 20) % 4 != 2 || bit(word, 23) != 0 || (type != 7 && type != 10)) {
    return Step::other(written);
  }
  return Step::sum(Step::kNone, base, 0).load(type == 7 ? 8 : 16).also_writing(written);
}

Step arm_arithmetic(uint32_t word) {
  const uint32_t to = reg(field(word, 15, 12));
  const uint32_t first = reg(field(word, 19, 16));
  const uint32_t operation = field(word, 24, 21);
  const bool only_flags = (operation & 0xcU) == 8;
  if (bit(word, 25) != 0) {
    const uint32_t half = field(word, 19, 16) << 12U | field(word, 11, 0);
    if (field(word, 24, 20) == 0x10) return Step::constant(to, half);
    if (field(word, 24, 20) == 0x14) {
      return {.op = Step::Op::TopHalf, .to = static_cast<uint8_t>(to), .number = half << 16U};
    }
    const uint32_t value = std::rotr(field(word, 7, 0), static_cast<int>(2 * field(word, 11, 8)));
    if (operation == 10) return bit(word, 20) != 0 ? Step::compare(value) : Step{};
    if (operation == 2 || operation == 4)
      return Step::sum(to, first, offset(value, operation & 4U));
  } else if (field(word, 6, 4) == 0 && (operation == 4 || operation == 13)) {  // ADD, MOV with LSL
    return Step::sum(to, operation == 4 ? first : Step::kNone, 0, reg(field(word, 3, 0)),
                     field(word, 11, 7));
  } else if (only_flags && bit(word, 20) == 0) {  // CLZ, MRS and multiplies of halves
    return Step::other(0, Step::mask(to) | Step::mask(first));
  }
  return only_flags ? Step{} : Step::other(Step::mask(to));
}

/// Multiplies, and accesses of halves and pairs.
Step arm_extra(uint32_t word, uint64_t pc) {
  const uint32_t to = field(word, 15, 12);
  const uint32_t base = field(word, 19, 16);
  if ((word & 0x017000f0U) != 0x014000d0) {
    return Step::other(0, uint64_t{3} << to | Step::mask(base));
  }
  const uint64_t distance = offset(field(word, 11, 8) << 4U | field(word, 3, 0), bit(word, 23));
  return based(Step::kNone, base, distance, pc).load(8).also_writing(uint64_t{3} << to);  // LDRD
}

Step arm_access(uint32_t word, uint64_t pc) {
  const uint32_t to = reg(field(word, 15, 12));
  const uint32_t base = field(word, 19, 16);
  const bool indexed = bit(word, 25) != 0;
  if (indexed && bit(word, 4) != 0) return Step::other(Step::mask(to), Step::mask(base));  // media
  const uint64_t written = bit(word, 24) == 0 || bit(word, 21) != 0 ? Step::mask(base) : 0;
  if (bit(word, 20) == 0) return Step::other(written);
  if (bit(word, 24) == 0) return Step::other(written | Step::mask(to));
  const Step address = indexed ? Step::sum(to, reg(base), 0, field(word, 3, 0), field(word, 11, 7))
                               : based(to, base, offset(field(word, 11, 0), bit(word, 23)), pc);
  return address.load(bit(word, 22) != 0 ? 1 : 4).also_writing(written);
}

/// ADD, CMP, MOV, BX and BLX of any registers.
Step high_registers(uint32_t half) {
  const uint32_t to = reg(bit(half, 7) << 3U | field(half, 2, 0));
  const uint32_t source = reg(field(half, 6, 3));
  const uint32_t operation = field(half, 9, 8);
  if (operation == 0) return Step::sum(to, to, 0, source);
  if (operation == 2) return Step::sum(to, source, 0);
  return operation == 3 ? Step::jump(source) : Step{};
}

Step narrow(uint32_t half, uint64_t pc) {
  const uint32_t low = field(half, 2, 0);
  const uint32_t middle = field(half, 5, 3);
  const uint32_t third = field(half, 8, 6);
  const uint32_t high = field(half, 10, 8);
  const uint32_t five_bits = field(half, 10, 6);
  const uint32_t byte = field(half, 7, 0);
  switch (field(half, 15, 11)) {
    case 0x00:  // LSLS
      return Step::sum(low, Step::kNone, 0, middle, five_bits);
    case 0x03:  // ADDS, SUBS
      return field(half, 10, 9) == 0 ? Step::sum(low, middle, 0, third)
                                     : Step::other(Step::mask(low));
    case 0x01:
    case 0x02:
      return Step::other(Step::mask(low));
    case 0x04:  // MOVS, ADDS and SUBS of a byte; LDR and ADD from SP; STM
    case 0x06:
    case 0x07:
    case 0x13:
    case 0x15:
    case 0x18:
      return Step::other(Step::mask(high));
    case 0x05:
      return Step::compare(byte);
    case 0x08:
      return bit(half, 10) != 0 ? high_registers(half) : Step::other(Step::mask(low));
    case 0x09:  // LDR (literal)
      return based(high, kPc, byte << 2U, pc).load(4);
    case 0x0a:  // stores and LDRSB with an index
      return Step::other(field(half, 10, 9) == 3 ? Step::mask(low) : 0);
    case 0x0b:  // LDR, LDRH, LDRB and LDRSH with an index
      return Step::sum(low, middle, 0, third)
          .load(bit(half, 9) != 0    ? 2
                : bit(half, 10) != 0 ? 1
                                     : 4,
                field(half, 10, 9) == 3);
    case 0x0d:
      return Step::sum(low, middle, five_bits << 2U).load(4);
    case 0x0f:
      return Step::sum(low, middle, five_bits).load(1);
    case 0x11:
      return Step::sum(low, middle, five_bits << 1U).load(2);
    case 0x14:  // ADR
      return based(high, kPc, byte << 2U, pc);
    case 0x16:  // extensions and reversals; POP
    case 0x17:
      if (field(half, 10, 8) == 2) return Step::other(Step::mask(low));
      return field(half, 11, 9) == 6 ? load_list(kSp, byte) : Step{};
    case 0x19:
      return load_list(high, byte);
    case 0x1a:
    case 0x1b:
      return Step::arm_branch(field(half, 11, 8));
    default:
      return {};
  }
}

Step wide_immediate(uint32_t first, uint32_t second, uint64_t pc) {
  const uint32_t to = field(second, 11, 8);
  const uint32_t base = field(first, 3, 0);
  const uint32_t value = bit(first, 10) << 11U | field(second, 14, 12) << 8U | field(second, 7, 0);
  switch (field(first, 9, 4)) {
    case 0x04:  // ORR, which sets the Thumb bit of a label
      if (value != 1 || base == kPc) break;
      return Step::sum(to, base, 0);
    case 0x1b:  // CMP, of a byte or a rotated one
      if (to != kPc || (value >= 0x100 && value < 0x400)) break;
      return Step::compare(value < 0x100 ? value
                                         : std::rotr(0x80U | field(value, 6, 0),
                                                     static_cast<int>(field(value, 11, 7))));
    case 0x20:  // ADDW, SUBW
    case 0x2a:
      return based(to, base, offset(value, bit(first, 7) ^ 1U), pc);
    case 0x24:  // MOVW
      return Step::constant(to, base << 12U | value);
    case 0x2c:  // MOVT
      return {.op = Step::Op::TopHalf,
              .to = static_cast<uint8_t>(to),
              .number = (base << 12U | value) << 16U};
    default:
      break;
  }
  return Step::other(Step::mask(to));
}

Step wide_load(uint32_t first, uint32_t second, uint64_t pc) {
  const uint32_t to = reg(field(second, 15, 12));
  const uint32_t base = field(first, 3, 0);
  const uint32_t width = 1U << field(first, 6, 5);
  const bool is_signed = bit(first, 8) != 0;
  if (to == Step::kPc && width != 4) return {};  // PLD
  if (base == kPc || bit(first, 7) != 0) {
    return based(to, base, offset(field(second, 11, 0), bit(first, 7)), pc).load(width, is_signed);
  }
  if (field(second, 11, 6) != 0) return Step::other(Step::mask(to), Step::mask(base));
  return Step::sum(to, base, 0, field(second, 3, 0), field(second, 5, 4)).load(width, is_signed);
}

/// Lists, pairs, exclusives and table branches.
Step wide_multiple(uint32_t first, uint32_t second, uint64_t pc) {
  const uint32_t base = field(first, 3, 0);
  if ((first & 0xffd0U) == 0xe890) return load_list(base, second);
  if (first == 0xe8df && (second & 0xffe0U) == 0xf000) {
    return {.op = Step::Op::TableJump, .width = static_cast<uint8_t>(1 + bit(second, 4))};
  }
  if (bit(first, 6) == 0) return Step::other(0, bit(first, 4) * second | Step::mask(base));
  const uint64_t pair = Step::mask(field(second, 15, 12)) | Step::mask(field(second, 11, 8));
  if ((first & 0xff70U) != 0xe950) {
    return Step::other(0, pair | Step::mask(base) | Step::mask(field(second, 3, 0)));
  }
  const uint64_t distance = offset(field(second, 7, 0) << 2U, bit(first, 7));
  return based(Step::kNone, base, distance, pc).load(8).also_writing(pair);  // LDRD
}

}  // namespace

Step arm_step(const Piece& instruction) {
  const uint32_t word = isa::little_endian(instruction.bytes);
  const uint64_t pc = instruction.address + 8;
  if (field(word, 31, 24) == 0xf4) return vector_load(word);
  if (field(word, 31, 28) == 0xf) return {};
  if ((word & 0x0fffffd0U) == 0x012fff10) return Step::jump(reg(field(word, 3, 0)));  // BX, BLX
  if ((word & 0x0e000090U) == 0x90) return arm_extra(word, pc);
  if (field(word, 27, 26) == 0) return arm_arithmetic(word);
  if (field(word, 27, 26) == 1) return arm_access(word, pc);
  if (field(word, 27, 26) == 3) return coprocessor(word, pc);
  if (bit(word, 25) != 0) return Step::arm_branch(field(word, 31, 28));
  const uint32_t base = field(word, 19, 16);
  if ((word & 0x01900000U) == 0x00900000) return load_list(base, field(word, 15, 0));
  return Step::other(0, bit(word, 20) * field(word, 15, 0) | Step::mask(base));
}

Step thumb_step(const Piece& instruction) {
  const uint64_t pc = instruction.address + 4;
  const uint32_t first = isa::little_endian(instruction.bytes.first(2));
  if (instruction.bytes.size() == 2) return narrow(first, pc);
  const uint32_t second = isa::little_endian(instruction.bytes.last(2));
  const uint32_t to = field(second, 11, 8);
  if (field(first, 15, 11) == 0b11110) {
    if (bit(second, 15) == 0) return wide_immediate(first, second, pc);
    if ((second & 0x5000U) != 0) return {};
    return field(first, 9, 7) == 7 ? Step::other(0, Step::mask(to))  // MRS
                                   : Step::arm_branch(field(first, 9, 6));
  }
  if (field(first, 11, 10) == 3) return coprocessor(first << 16U | second, pc);
  if (field(first, 15, 9) == 0x74) return wide_multiple(first, second, pc);
  if ((first & 0xff10U) == 0xf900) return vector_load(first << 16U | second);
  if (field(first, 15, 9) == 0x7c) {
    if (bit(first, 4) != 0) return wide_load(first, second, pc);
    return Step::other(0, bit(first, 7) != 0 ? 0 : Step::mask(field(first, 3, 0)));
  }
  if ((first & 0xffe0U) == 0xeb00 && field(second, 5, 4) == 0) {  // ADD with LSL
    return Step::sum(to, field(first, 3, 0), 0, field(second, 3, 0),
                     field(second, 14, 12) << 2U | field(second, 7, 6));
  }
  const bool long_multiply = field(first, 15, 7) == 0x1f7;
  return Step::other(Step::mask(to) | (long_multiply ? Step::mask(field(second, 15, 12)) : 0));
}

}  // namespace harness::code
