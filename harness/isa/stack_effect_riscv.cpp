// Encodings: the RISC-V Instruction Set Manual, volume 1, "RV32/64G Instruction Set Listings" and
// "RVC Instruction Set Listings".

#include "harness/isa/stack_step.hpp"

namespace harness::isa {
namespace {

constexpr unsigned kSp = 2;

unsigned reg(uint32_t word, unsigned low) {
  const unsigned number = field(word, low + 4, low);
  return number == 0 ? StackStep::kZero : number;
}

RegisterValue with_immediate(const RegisterValue& source, uint32_t word) {
  const RegisterValue immediate = constant(signed_bits(field(word, 31, 20), 12));
  const bool is_plain_shift = field(word, 31, 26) == 0;
  switch (field(word, 14, 12)) {
    case 0:
      return source + immediate;
    case 1:
      return is_plain_shift ? source << field(word, 25, 20) : RegisterValue{};
    case 5:
      return is_plain_shift ? source >> field(word, 25, 20) : RegisterValue{};
    case 7:
      return source & immediate;
    default:
      return {};
  }
}

RegisterValue with_register(const RegisterValue& left, const RegisterValue& right, uint32_t word) {
  switch (word & 0xfe007000U) {
    case 0x00000000:
      return left + right;
    case 0x40000000:
      return left - right;
    case 0x00007000:
      return left & right;
    default:
      return {};
  }
}

/// Comparisons, conversions and moves from the floating-point and vector registers.
bool writes_general_register(uint32_t word) {
  if (field(word, 6, 0) == 0x53) {
    const uint32_t operation = field(word, 31, 27);
    return operation == 0b10100 || operation == 0b11000 || operation == 0b11100;
  }
  const uint32_t form = field(word, 14, 12);
  return form == 7 || (form == 2 && field(word, 31, 26) == 0b010000);
}

int64_t small_immediate(uint32_t half) {
  return signed_bits(bit(half, 12) << 5U | field(half, 6, 2), 6);
}

void compressed_arithmetic(StackStep& step, uint32_t half) {
  const unsigned target = 8 + field(half, 9, 7);
  const RegisterValue left = step.get(target);
  const RegisterValue right = step.get(8 + field(half, 4, 2));
  RegisterValue result;
  if (field(half, 11, 10) == 0) result = left >> (bit(half, 12) << 5U | field(half, 6, 2));
  if (field(half, 11, 10) == 2) result = left & constant(small_immediate(half));
  if ((half & 0x1c60U) == 0x0c00) result = left - right;
  if ((half & 0x1c60U) == 0x0c60) result = left & right;
  step.set(target, result);
}

void compressed_move_or_jump(StackStep& step, uint32_t half) {
  const unsigned target = reg(half, 7);
  const unsigned source = reg(half, 2);
  const bool adds_or_links = bit(half, 12) != 0;
  if (source != StackStep::kZero) {
    step.set(target, adds_or_links ? step.get(target) + step.get(source) : step.get(source));
  } else if (adds_or_links) {
    step.forget_all_but_stack_and_frame();
  }
}

}  // namespace

void step_riscv(StackStep& step, uint32_t word) {
  const unsigned target = reg(word, 7);
  const unsigned source = reg(word, 15);
  switch (field(word, 6, 0)) {
    case 0x03:  // loads
      step.access(source, signed_bits(field(word, 31, 20), 12), false);
      return step.forget(target);
    case 0x23:  // stores
      return step.access(source, signed_bits(field(word, 31, 25) << 5U | field(word, 11, 7), 12),
                         true);
    case 0x13:
      return step.set(target, with_immediate(step.get(source), word));
    case 0x1b:  // ADDIW
      if (field(word, 14, 12) != 0) return step.forget(target);
      return step.set(target, signed_word(with_immediate(step.get(source), word)));
    case 0x33:
      return step.set(target, with_register(step.get(source), step.get(reg(word, 20)), word));
    case 0x37:
      return step.set(target, constant(signed_bits(word & 0xfffff000U, 32)));  // LUI
    case 0x63:
      return step.compare(source, reg(word, 20));
    case 0x67:  // JALR
    case 0x6f:  // JAL
      if (target != StackStep::kZero) step.forget_all_but_stack_and_frame();
      return step.forget(target);
    case 0x73:  // ECALL and the status registers
      if (field(word, 14, 12) == 0) step.forget_all_but_stack_and_frame();
      return step.forget(target);
    case 0x53:
    case 0x57:
      if (writes_general_register(word)) step.forget(target);
      return;
    case 0x07:  // floating-point and vector loads
    case 0x27:  // and stores
    case 0x0f:  // fences
    case 0x43:  // fused multiplications
    case 0x47:
    case 0x4b:
    case 0x4f:
      return;
    default:
      return step.forget(target);
  }
}

void step_compressed_riscv(StackStep& step, uint32_t half) {
  const unsigned target = reg(half, 7);
  const unsigned short_target = 8 + field(half, 4, 2);
  const uint32_t top = bit(half, 12);
  switch (field(half, 1, 0) << 4U | field(half, 15, 13)) {
    case 0x00:  // C.ADDI4SPN
      return step.set(
          short_target,
          step.get(kSp) + constant(field(half, 10, 7) << 6U | field(half, 12, 11) << 4U |
                                   bit(half, 5) << 3U | bit(half, 6) << 2U));
    case 0x02:  // C.LW
    case 0x03:  // C.LD
    case 0x04:
      return step.forget(short_target);
    case 0x10:
      return step.add(target, small_immediate(half));
    case 0x11:  // C.ADDIW
      return step.set(target, signed_word(step.get(target) + constant(small_immediate(half))));
    case 0x12:
      return step.set(target, constant(small_immediate(half)));
    case 0x13:  // C.LUI, C.ADDI16SP
      if (target != kSp) return step.set(target, constant(small_immediate(half) * 4096));
      return step.add(kSp, signed_bits(top << 9U | field(half, 4, 3) << 7U | bit(half, 5) << 6U |
                                           bit(half, 2) << 5U | bit(half, 6) << 4U,
                                       10));
    case 0x14:
      return compressed_arithmetic(step, half);
    case 0x20:
      return step.set(target, step.get(target) << (top << 5U | field(half, 6, 2)));
    case 0x22:  // C.LWSP
      step.access(kSp, field(half, 3, 2) << 6U | top << 5U | field(half, 6, 4) << 2U, false);
      return step.forget(target);
    case 0x23:  // C.LDSP
      step.access(kSp, field(half, 4, 2) << 6U | top << 5U | field(half, 6, 5) << 3U, false);
      return step.forget(target);
    case 0x24:
      return compressed_move_or_jump(step, half);
    case 0x26:
      return step.access(kSp, field(half, 8, 7) << 6U | field(half, 12, 9) << 2U, true);
    case 0x27:
      return step.access(kSp, field(half, 9, 7) << 6U | field(half, 12, 10) << 3U, true);
    default:
      return;
  }
}

}  // namespace harness::isa
