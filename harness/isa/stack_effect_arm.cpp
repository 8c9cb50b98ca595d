// Encodings: the Arm Architecture Reference Manuals for ARMv7-A (chapters A5 and A7) and Armv8-M.

#include <array>
#include <bit>

#include "harness/isa/stack_step_arm.hpp"

namespace harness::isa {
namespace arm {
namespace {

/// Where MVE's reductions, VIDUP and VSHLC name the general registers that they write.
uint32_t scalar_results(uint32_t word) {
  const uint32_t registers = 1U << 2 * field(word, 15, 13) | 2U << 2 * field(word, 22, 20) |
                             1U << 2 * field(word, 19, 17) | 1U << field(word, 3, 0);
  return registers & ~(1U << kSp);
}

/// MVE's loads and stores, and those of the floating-point system registers.
void write_back_vector(StackStep& step, uint32_t word) {
  const unsigned base = field(word, 19, 16);
  const uint32_t size = field(word, 8, 7);
  const auto offset = [&](unsigned scale) {
    return up_or_down(bit(word, 23), field(word, 6, 0) << scale);
  };
  if (bit(word, 12) == 0 && size != 3) return step.forget(field(word, 18, 16));  // widening
  if (bit(word, 28) == 0) return step.add(base, offset(size == 3 ? 2 : size));
  if (bit(word, 24) == 0) step.add(base, 32 << bit(word, 0));  // VLD2, VLD4
}

}  // namespace

void transfer(StackStep& step, const Indexing& indexing, bool is_store) {
  step.access(indexing.base, indexing.before ? indexing.offset : 0, is_store);
  if (indexing.writes_back) step.add(indexing.base, indexing.offset);
}

void transfer_multiple(StackStep& step, uint32_t word) {
  const unsigned base = field(word, 19, 16);
  const uint32_t list = field(word, 15, 0);
  const int64_t size = int64_t{4} * std::popcount(list);
  const bool before = bit(word, 24) != 0;
  const bool up = bit(word, 23) != 0;
  const bool loads = bit(word, 20) != 0;
  if (list != 0) step.access(base, (up ? 0 : -size) + (before == up ? 4 : 0), !loads);
  if (bit(word, 21) != 0) step.add(base, up ? size : -size);
  if (loads) step.forget_each(list);
}

void transfer_structures(StackStep& step, uint32_t word) {
  constexpr std::array<uint8_t, 16> kRegisters = {4, 4, 4, 4, 3, 3, 3, 1, 2, 2, 2};
  const unsigned base = field(word, 19, 16);
  const unsigned index = field(word, 3, 0);
  if (index == kPc) return;
  if (index != kSp) return step.set(base, step.get(base) + step.get(index));
  if (bit(word, 23) == 0) return step.add(base, 8 * kRegisters[field(word, 11, 8)]);
  const uint32_t size = field(word, 11, 10) == 3 ? field(word, 7, 6) : field(word, 11, 10);
  step.add(base, (field(word, 9, 8) + 1) << (size == 3 ? 2 : size));
}

void coprocessor(StackStep& step, uint32_t word) {
  const uint32_t number = field(word, 11, 8);
  const bool may_be_mve = number >= 14;
  const bool is_simd = field(word, 31, 28) == 15 && number >= 8 && !may_be_mve;
  const bool to_core = bit(word, 20) != 0;
  if (is_simd || field(word, 25, 24) == 3) return;
  if (bit(word, 25) != 0) {
    if (to_core && bit(word, 4) != 0) step.forget(field(word, 15, 12));  // MRC, VMOV, VMRS
    if (may_be_mve && bit(word, 4) == 0) step.forget_each(scalar_results(word));
  } else if (field(word, 24, 21) == 0b0010) {  // MRRC, VMOV of two
    if (to_core) step.forget_each(1U << field(word, 15, 12) | 1U << field(word, 19, 16));
  } else if (bit(word, 21) == 0) {
    if (may_be_mve && field(word, 24, 23) == 0) step.forget_each(~(1U << kSp));  // VMOV of lanes
  } else if (may_be_mve) {
    write_back_vector(step, word);
  } else {
    step.add(field(word, 19, 16), up_or_down(bit(word, 23), 4 * field(word, 7, 0)));
  }
}

RegisterValue shifted(const RegisterValue& value, uint32_t type, unsigned bits) {
  if (type == 0) return value << bits;
  return type == 1 ? value >> bits : RegisterValue{};
}

void move_top(StackStep& step, unsigned target, uint32_t half) {
  step.set(target, (step.get(target) & constant(0xffff)) | constant(half) << 16);
}

void clear_low_bits(StackStep& step, unsigned target, unsigned high) {
  step.set(target, step.get(target) & constant(-2) << high);
}

}  // namespace arm

namespace {

using arm::kPc;
using arm::kSp;

RegisterValue second_operand(const StackStep& step, uint32_t word) {
  if (bit(word, 25) != 0) {
    const int rotation = static_cast<int>(2 * field(word, 11, 8));
    return signed_word(constant(std::rotr(field(word, 7, 0), rotation)));
  }
  if (bit(word, 4) != 0) return {};
  return arm::shifted(step.get(field(word, 3, 0)), field(word, 6, 5), field(word, 11, 7));
}

void process_data(StackStep& step, uint32_t word) {
  if (field(word, 24, 23) == 0b10) return;  // comparisons
  const unsigned target = field(word, 15, 12);
  if (target == kPc && bit(word, 20) != 0) return step.forget(kSp);  // leaves an exception
  const RegisterValue left = step.get(field(word, 19, 16));
  const RegisterValue right = second_operand(step, word);
  switch (field(word, 24, 21)) {
    case 0:
      return step.set(target, left & right);
    case 2:
      return step.set(target, left - right);
    case 3:
      return step.set(target, right - left);
    case 4:
      return step.set(target, left + right);
    case 12:
      return step.set(target, left | right);
    case 13:
      return step.set(target, right);
    case 14:
      return step.set(target, left & ~right);
    case 15:
      return step.set(target, ~right);
    default:
      return step.forget(target);
  }
}

void multiply(StackStep& step, uint32_t word, bool is_long) {
  step.forget(field(word, 19, 16));
  if (is_long) step.forget(field(word, 15, 12));
}

void miscellaneous(StackStep& step, uint32_t word) {
  const unsigned target = field(word, 15, 12);
  const bool writes_mode = field(word, 22, 21) == 1 && bit(word, 16) != 0;  // if it is an MSR
  if (bit(word, 25) != 0) {
    const uint32_t half = field(word, 19, 16) << 12U | field(word, 11, 0);
    if (field(word, 22, 21) == 0) step.set(target, constant(half));
    if (field(word, 22, 21) == 2) arm::move_top(step, target, half);
    if (writes_mode) step.forget(kSp);
    return;
  }
  if (bit(word, 7) != 0) return multiply(step, word, field(word, 22, 21) == 2);
  switch (field(word, 6, 4)) {
    case 0:
      return step.forget(writes_mode && bit(word, 9) == 0 ? kSp : target);  // MSR, MRS
    case 3:                                                                 // BLX
    case 7:
      return step.forget_all_but_stack_and_frame();  // BKPT, SMC
    case 6:
      return step.forget(kSp);  // ERET
    default:
      return step.forget(target);
  }
}

/// `offset` is a register's or a constant.
void load_or_store(StackStep& step, uint32_t word, bool is_store,
                   const std::optional<uint32_t>& offset) {
  const unsigned base = field(word, 19, 16);
  const bool before = bit(word, 24) != 0;
  const bool writes_back = !before || bit(word, 21) != 0;
  if (offset) {
    arm::transfer(step, {base, arm::up_or_down(bit(word, 23), *offset), before, writes_back},
                  is_store);
  } else if (writes_back) {
    step.forget(base);
  }
  if (!is_store) step.forget(field(word, 15, 12));
}

void multiply_or_extra_transfer(StackStep& step, uint32_t word) {
  const uint32_t operation = field(word, 6, 5);
  const unsigned second = field(word, 15, 12) | 1U;
  if (operation == 0 && bit(word, 24) == 0) {
    return multiply(step, word, bit(word, 23) != 0 || field(word, 22, 21) == 2);
  }
  if (operation == 0) {  // exclusive
    if (field(word, 23, 20) == 0b1011) step.forget(second);
    return step.forget(field(word, 15, 12));
  }
  const bool loads_two = bit(word, 20) == 0 && operation == 2;
  std::optional<uint32_t> offset;
  if (bit(word, 22) != 0) offset = field(word, 11, 8) << 4U | field(word, 3, 0);
  load_or_store(step, word, bit(word, 20) == 0 && !loads_two, offset);
  if (loads_two) step.forget(second);
}

void media(StackStep& step, uint32_t word) {
  const uint32_t operation = field(word, 24, 20);
  if ((word & 0x0fe00fffU) == 0x07c0001f) {
    return arm::clear_low_bits(step, field(word, 15, 12), field(word, 20, 16));
  }
  if (operation >> 3U == 0b10 || operation == 0b11000) {
    return multiply(step, word, operation == 0b10100);
  }
  if (operation != 0b11111 || field(word, 7, 5) != 0b111) step.forget(field(word, 15, 12));  // UDF
}

void unconditional(StackStep& step, uint32_t word) {
  const bool changes_mode = (word & 0x0ff3fe20U) == 0x01020000;  // CPS
  const bool saves_return = (word & 0x0e7fffe0U) == 0x086d0500;  // SRS with writeback
  const bool returns = (word & 0x0e50ffffU) == 0x08100a00;       // RFE
  if (changes_mode || saves_return || returns) return step.forget(kSp);
  if ((word & 0x0f100000U) == 0x04000000) return arm::transfer_structures(step, word);
  if (field(word, 27, 25) == 0b101) return step.forget_all_but_stack_and_frame();  // BLX
  if (field(word, 27, 26) == 0b11) arm::coprocessor(step, word);
}

}  // namespace

void step_arm(StackStep& step, uint64_t address, uint32_t word) {
  const uint32_t condition = field(word, 31, 28);
  if (condition == 15) return unconditional(step, word);
  if (condition != 14) step.may_be_skipped();
  const bool is_store = bit(word, 20) == 0;
  if (field(word, 27, 26) == 0) {
    if ((word & 0x02000090U) == 0x90) return multiply_or_extra_transfer(step, word);
    if ((word & 0x01900000U) == 0x01000000) return miscellaneous(step, word);
    return process_data(step, word);
  }
  if ((word & 0x0f7f0000U) == 0x051f0000) {  // LDR of a literal
    const int64_t offset = 8 + arm::up_or_down(bit(word, 23), field(word, 11, 0));
    return step.set(field(word, 15, 12), step.literal(address + static_cast<uint64_t>(offset)));
  }
  switch (field(word, 27, 25)) {
    case 2:
      return load_or_store(step, word, is_store, field(word, 11, 0));
    case 3:
      return bit(word, 4) != 0 ? media(step, word) : load_or_store(step, word, is_store, {});
    case 4:
      arm::transfer_multiple(step, word);
      if ((word & 0x00508000U) == 0x00508000) step.forget(kSp);  // leaves an exception
      return;
    case 5:
      if (bit(word, 24) != 0) step.forget_all_but_stack_and_frame();  // BL
      return;
    default:
      if (field(word, 27, 24) == 15) return step.forget_all_but_stack_and_frame();  // SVC
      return arm::coprocessor(step, word);
  }
}

}  // namespace harness::isa
