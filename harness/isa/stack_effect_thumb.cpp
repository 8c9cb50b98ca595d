// Encodings: the Arm Architecture Reference Manuals for ARMv7-A (chapter A6) and Armv8-M.

#include <bit>

#include "harness/isa/stack_step_arm.hpp"

namespace harness::isa {
namespace {

using arm::kLr;
using arm::kPc;
using arm::kSp;

uint64_t literal_base(uint64_t address) { return (address + 4) & ~uint64_t{3}; }

void narrow_arithmetic(StackStep& step, uint32_t half) {
  const unsigned target = field(half, 2, 0);
  const RegisterValue left = step.get(target);
  const RegisterValue right = step.get(field(half, 5, 3));
  switch (field(half, 9, 6)) {
    case 0:
      return step.set(target, left & right);
    case 8:   // TST
    case 10:  // CMP
    case 11:
      return;
    case 9:
      return step.set(target, constant(0) - right);
    case 14:
      return step.set(target, left & ~right);
    case 15:
      return step.set(target, ~right);
    default:
      return step.forget(target);
  }
}

void narrow_with_high_registers(StackStep& step, uint32_t half) {
  const unsigned target = bit(half, 7) << 3U | field(half, 2, 0);
  const RegisterValue source = step.get(field(half, 6, 3));
  switch (field(half, 9, 8)) {
    case 0:
      return step.set(target, step.get(target) + source);
    case 1:
      return;
    case 2:
      return step.set(target, source);
    default:
      if (bit(half, 7) != 0) step.forget_all_but_stack_and_frame();  // BLX
      if (bit(half, 2) != 0) step.forget(kSp);  // to the non-secure state, which has its own
  }
}

void narrow_miscellaneous(StackStep& step, uint32_t half) {
  constexpr uint32_t kWidePush = 0xe92d0000;
  constexpr uint32_t kWidePop = 0xe8bd0000;
  const uint32_t list = field(half, 7, 0);
  switch (field(half, 11, 8)) {
    case 0:
      return step.add(kSp, -arm::up_or_down(bit(half, 7), 4 * field(half, 6, 0)));
    case 2:  // extensions
    case 10:
      return step.forget(field(half, 2, 0));  // reversals
    case 4:
    case 5:
      return arm::transfer_multiple(step, kWidePush | bit(half, 8) << kLr | list);
    case 12:
    case 13:
      return arm::transfer_multiple(step, kWidePop | bit(half, 8) << kPc | list);
    case 14:
      return step.forget(0);  // BKPT, for semihosting
    default:
      return;
  }
}

RegisterValue expanded_immediate(uint32_t code) {
  const uint32_t byte = field(code, 7, 0);
  const uint32_t rotated = std::rotr(byte | 0x80U, static_cast<int>(field(code, 11, 7)));
  switch (field(code, 11, 8)) {
    case 0:
      return constant(byte);
    case 1:
      return constant(byte * 0x00010001U);
    case 2:
      return signed_word(constant(byte * 0x01000100U));
    case 3:
      return signed_word(constant(byte * 0x01010101U));
    default:
      return signed_word(constant(rotated));
  }
}

void process_data(StackStep& step, uint32_t first, uint32_t second, const RegisterValue& right) {
  const unsigned target = field(second, 11, 8);
  const unsigned source = field(first, 3, 0);
  const RegisterValue left = step.get(source);
  switch (field(first, 8, 5)) {
    case 0:
      return step.set(target, left & right);
    case 1:
      return step.set(target, left & ~right);
    case 2:
      return step.set(target, source == kPc ? right : left | right);
    case 3:
      return step.set(target, source == kPc ? ~right : left | ~right);
    case 8:
      return step.set(target, left + right);
    case 13:
      return step.set(target, left - right);
    case 14:
      return step.set(target, right - left);
    default:
      return step.forget(target);
  }
}

unsigned shift_amount(uint32_t second) { return field(second, 14, 12) << 2U | field(second, 7, 6); }

void process_register(StackStep& step, uint32_t first, uint32_t second) {
  if ((first & 0xfff0U) == 0xea50 && (bit(second, 15) != 0 || (second & 0xdU) == 0xd)) {
    // Armv8.1-M's selections and long shifts
    if (bit(second, 15) == 0) step.forget_each(3U << 2 * field(first, 3, 1) & ~(1U << kSp));
    return step.forget(field(second, 11, 8));
  }
  const RegisterValue source = step.get(field(second, 3, 0));
  process_data(step, first, second,
               arm::shifted(source, field(second, 5, 4), shift_amount(second)));
}

void process_immediate(StackStep& step, uint32_t first, uint32_t second) {
  const uint32_t code = bit(first, 10) << 11U | field(second, 14, 12) << 8U | field(second, 7, 0);
  if (bit(first, 9) == 0) return process_data(step, first, second, expanded_immediate(code));
  const unsigned target = field(second, 11, 8);
  const unsigned source = field(first, 3, 0);
  switch (field(first, 8, 4)) {
    case 0:
      return step.set(target, step.get(source) + constant(code));
    case 10:
      return step.set(target, step.get(source) - constant(code));
    case 4:
      return step.set(target, constant(source << 12U | code));
    case 12:
      return arm::move_top(step, target, source << 12U | code);
    case 22:
      if (source != kPc || shift_amount(second) != 0) return step.forget(target);
      return arm::clear_low_bits(step, target, field(second, 4, 0));
    default:
      return step.forget(target);
  }
}

/// Whether an MSR writes the CPSR's mode, or a Cortex-M's MSP, PSP or CONTROL.
bool selects_stack(uint32_t first, uint32_t second) {
  const uint32_t special = field(second, 7, 0);
  if (special == 0) return bit(first, 4) == 0 && bit(second, 8) != 0;
  return special == 8 || special == 9 || special == 20;
}

void branch_or_control(StackStep& step, uint32_t first, uint32_t second) {
  if (bit(second, 14) != 0) {
    const bool is_loop = (second & 0x1001U) == 1;
    return is_loop ? step.forget(kLr) : step.forget_all_but_stack_and_frame();
  }
  if (bit(second, 12) != 0) return;
  const bool changes_mode = first == 0xf3af && bit(second, 8) != 0;  // CPS
  const bool is_msr = (first & 0xffe0U) == 0xf380;
  if (changes_mode || first == 0xf3de || (is_msr && selects_stack(first, second))) {
    return step.forget(kSp);
  }
  if (first == 0xf3af) step.forget(12);                                // PAC
  if ((first & 0xffe0U) == 0xf3e0) step.forget(field(second, 11, 8));  // MRS
}

void transfer_two_or_exclusive(StackStep& step, uint32_t first, uint32_t second) {
  if (first == 0xe97f && second == 0xe97f) return step.forget(kSp);  // SG
  const bool before = bit(first, 8) != 0;
  const bool writes_back = bit(first, 5) != 0;
  const bool loads = bit(first, 4) != 0;
  if (before || writes_back) {
    const int64_t offset = arm::up_or_down(bit(first, 7), 4 * field(second, 7, 0));
    arm::transfer(step, {field(first, 3, 0), offset, before, writes_back}, !loads);
  } else if (!loads) {
    step.forget(bit(first, 7) != 0 ? field(second, 3, 0) : field(second, 11, 8));
  }
  if (loads) step.forget_each(1U << field(second, 15, 12) | 1U << field(second, 11, 8));
}

void transfer_one(StackStep& step, uint64_t address, uint32_t first, uint32_t second) {
  const unsigned base = field(first, 3, 0);
  const unsigned target = field(second, 15, 12);
  const bool loads = bit(first, 4) != 0;
  const bool is_word = field(first, 6, 5) == 2;
  if (loads && target == kPc && !is_word) return;  // preloads
  if (base == kPc && loads && is_word) {
    const int64_t offset = arm::up_or_down(bit(first, 7), field(second, 11, 0));
    return step.set(target, step.literal(literal_base(address) + static_cast<uint64_t>(offset)));
  }
  if (bit(first, 7) != 0) {
    step.access(base, field(second, 11, 0), !loads);
  } else if (bit(second, 11) != 0) {
    const int64_t offset = arm::up_or_down(bit(second, 9), field(second, 7, 0));
    arm::transfer(step, {base, offset, bit(second, 10) != 0, bit(second, 8) != 0}, !loads);
  }
  if (loads) step.forget(target);
}

}  // namespace

void step_narrow_thumb(StackStep& step, uint64_t address, uint32_t half) {
  const unsigned low = field(half, 2, 0);
  const unsigned high = field(half, 10, 8);
  const uint32_t byte = field(half, 7, 0);
  const RegisterValue source = step.get(field(half, 5, 3));
  const uint32_t operation = field(half, 15, 11);
  switch (operation) {
    case 0:
    case 1:
    case 2:
      return step.set(low, arm::shifted(source, operation, field(half, 10, 6)));
    case 3: {
      const unsigned third = field(half, 8, 6);
      const RegisterValue right = bit(half, 10) != 0 ? constant(third) : step.get(third);
      return step.set(low, bit(half, 9) != 0 ? source - right : source + right);
    }
    case 4:
      return step.set(high, constant(byte));
    case 6:
      return step.add(high, byte);
    case 7:
      return step.add(high, -int64_t{byte});
    case 8:
      return bit(half, 10) != 0 ? narrow_with_high_registers(step, half)
                                : narrow_arithmetic(step, half);
    case 9:
      return step.set(high, step.literal(literal_base(address) + 4 * uint64_t{byte}));
    case 10:
    case 11:
      if (field(half, 11, 9) >= 3) step.forget(low);  // loads with an index
      return;
    case 13:
    case 15:
    case 17:
      return step.forget(low);
    case 18:
      return step.access(kSp, 4 * byte, true);
    case 19:
      step.access(kSp, 4 * byte, false);
      return step.forget(high);
    case 20:  // ADR
    case 24:
      return step.forget(high);  // STM
    case 21:
      return step.set(high, step.get(kSp) + constant(4 * byte));
    case 22:
    case 23:
      return narrow_miscellaneous(step, half);
    case 25:
      return step.forget_each(1U << high | byte);  // LDM
    default:
      if (field(half, 15, 8) == 0xdf) step.forget_all_but_stack_and_frame();  // SVC
  }
}

void step_wide_thumb(StackStep& step, uint64_t address, uint32_t first, uint32_t second) {
  const uint32_t word = first << 16U | second;
  if ((first & 0xfe40U) == 0xe800) {
    if (bit(first, 8) != bit(first, 7)) return arm::transfer_multiple(step, word);
    if (field(first, 5, 4) != 0) step.forget(kSp);  // RFE; SRS with writeback
    return;
  }
  if ((first & 0xfe40U) == 0xe840) return transfer_two_or_exclusive(step, first, second);
  if ((first & 0xfe00U) == 0xea00) return process_register(step, first, second);
  if ((first & 0xec00U) == 0xec00) return arm::coprocessor(step, word);
  if ((first & 0xf800U) == 0xf000) {
    return bit(second, 15) != 0 ? branch_or_control(step, first, second)
                                : process_immediate(step, first, second);
  }
  if ((first & 0xff10U) == 0xf900) return arm::transfer_structures(step, word);
  if ((first & 0xfe00U) == 0xf800) return transfer_one(step, address, first, second);
  step.forget(field(second, 11, 8));
  if ((first & 0xff80U) == 0xfb80) step.forget(field(second, 15, 12));  // long multiplications
}

}  // namespace harness::isa
