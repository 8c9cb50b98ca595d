// Encodings: the Arm Architecture Reference Manual for A-profile, "A64 Instruction Set Encoding".

#include <array>

#include "harness/isa/stack_step.hpp"

namespace harness::isa {
namespace {

constexpr unsigned kSp = 31;

/// Number 31 is the stack pointer in some fields, and the zero register in the others.
unsigned reg_or_sp(uint32_t word, unsigned low) { return field(word, low + 4, low); }
unsigned reg(uint32_t word, unsigned low) {
  const unsigned number = reg_or_sp(word, low);
  return number == kSp ? StackStep::kZero : number;
}

void set_sized(StackStep& step, uint32_t word, unsigned target, const RegisterValue& value) {
  step.set(target, bit(word, 31) != 0 ? value : unsigned_word(value));
}

void add_or_subtract(StackStep& step, uint32_t word, bool allows_sp, const RegisterValue& right) {
  const bool sets_flags = bit(word, 29) != 0;
  const RegisterValue left = step.get(allows_sp ? reg_or_sp(word, 5) : reg(word, 5));
  set_sized(step, word, allows_sp && !sets_flags ? reg_or_sp(word, 0) : reg(word, 0),
            bit(word, 30) != 0 ? left - right : left + right);
}

/// The immediate of a logical instruction, unless it is a repeated pattern.
RegisterValue bit_mask(uint32_t word) {
  const unsigned width = bit(word, 31) != 0 ? 64 : 32;
  const unsigned ones = field(word, 15, 10) + 1;
  const unsigned rotation = field(word, 21, 16);
  if (bit(word, 22) != bit(word, 31) || ones >= width || rotation >= width) return {};
  const uint64_t run = (uint64_t{1} << ones) - 1;
  return constant(static_cast<int64_t>(run >> rotation | run << ((width - rotation) % width)));
}

void logical_immediate(StackStep& step, uint32_t word) {
  const uint32_t operation = field(word, 30, 29);
  const RegisterValue source = step.get(reg(word, 5));
  RegisterValue result;
  if (operation == 0) result = source & bit_mask(word);
  if (operation == 1) result = source | bit_mask(word);
  set_sized(step, word, operation == 3 ? reg(word, 0) : reg_or_sp(word, 0), result);
}

void move_wide(StackStep& step, uint32_t word) {
  const unsigned target = reg(word, 0);
  const unsigned shift = 16 * field(word, 22, 21);
  RegisterValue value = constant(field(word, 20, 5)) << shift;
  if (field(word, 30, 29) == 0) value = ~value;
  if (field(word, 30, 29) == 3) value = (step.get(target) & ~(constant(0xffff) << shift)) | value;
  set_sized(step, word, target, value);
}

void process_immediate(StackStep& step, uint32_t word) {
  switch (field(word, 25, 23)) {
    case 2:
      return add_or_subtract(step, word, true,
                             constant(field(word, 21, 10)) << (12 * bit(word, 22)));
    case 3:
      return step.forget(reg_or_sp(word, 0));  // ADDG, SUBG
    case 4:
      return logical_immediate(step, word);
    case 5:
      return move_wide(step, word);
    default:
      return step.forget(reg(word, 0));
  }
}

void process_registers(StackStep& step, uint32_t word) {
  const RegisterValue right = step.get(reg(word, 16));
  if ((word & 0x1fe00000U) == 0x0b200000) {  // ADD and SUB, extended
    if ((word & 0xe000001fU) == 0xe000001f) step.compare(reg_or_sp(word, 5), reg(word, 16));
    RegisterValue extended;
    if (field(word, 14, 13) == 3) extended = right;
    if (field(word, 15, 13) == 2) extended = unsigned_word(right);
    return add_or_subtract(step, word, true, extended << field(word, 12, 10));
  }
  if ((word & 0x1fe00000U) == 0x0b000000) {  // ADD and SUB, shifted left
    return add_or_subtract(step, word, false, right << field(word, 15, 10));
  }
  if ((word & 0x7fe0ffe0U) == 0x2a0003e0) return set_sized(step, word, reg(word, 0), right);  // MOV
  const bool is_irg = (word & 0xffe0fc00U) == 0x9ac01000;
  step.forget(is_irg ? reg_or_sp(word, 0) : reg(word, 0));
}

void branch_or_system(StackStep& step, uint32_t word) {
  const bool calls = field(word, 31, 26) == 0b100101 || (word & 0xfee00000U) == 0xd6200000;
  if (calls || field(word, 31, 24) == 0xd4) return step.forget_all_but_stack_and_frame();
  const bool selects_sp = (word & 0xfffff0ffU) == 0xd50040bf || (word & 0xffffffe0U) == 0xd5184200;
  const bool leaves_exception = (word & 0xffdf0000U) == 0xd69f0000;  // ERET, DRPS
  if (selects_sp || leaves_exception) return step.forget(kSp);
  if ((word & 0xffe00000U) == 0xd5200000) step.forget(reg(word, 0));  // MRS, SYSL
}

void transfer_pair(StackStep& step, uint32_t word) {
  const unsigned base = reg_or_sp(word, 5);
  const uint32_t size = field(word, 31, 30);
  const bool is_vector = bit(word, 26) != 0;
  const bool loads = bit(word, 22) != 0;
  const bool stores_tag = !is_vector && !loads && size == 1;
  const unsigned scale = stores_tag ? 4 : 2 + (is_vector ? size : size / 2);
  const int64_t offset = signed_bits(field(word, 21, 15), 7) * (int64_t{1} << scale);
  if (!is_vector && !stores_tag) step.access(base, field(word, 24, 23) == 1 ? 0 : offset, !loads);
  if (bit(word, 23) != 0) step.add(base, offset);
  if (is_vector || !loads) return;
  step.forget(reg(word, 0));
  step.forget(reg(word, 10));
}

void transfer_one(StackStep& step, uint32_t word) {
  const unsigned base = reg_or_sp(word, 5);
  const uint32_t size = field(word, 31, 30);
  const uint32_t form = field(word, 11, 10);
  const bool is_general = bit(word, 26) == 0;
  const bool stores = field(word, 23, 22) == 0;
  const bool is_plain = is_general && (size != 3 || bit(word, 23) == 0);  // no prefetch
  bool loads = !stores;
  if (bit(word, 24) != 0) {
    if (is_plain) step.access(base, field(word, 21, 10) << size, stores);
  } else if (bit(word, 21) == 0) {
    const int64_t offset = signed_bits(field(word, 20, 12), 9);
    if (is_plain) step.access(base, form == 1 ? 0 : offset, stores);
    if (bit(word, 10) != 0) step.add(base, offset);
  } else if (form != 2) {  // atomic operations; LDRAA, LDRAB
    if (form == 3) step.forget(base);
    loads = true;
  }
  if (is_general && loads) step.forget(reg(word, 0));
}

/// LD1 to LD4 and ST1 to ST4 with a post-index.
void transfer_structures(StackStep& step, uint32_t word) {
  constexpr std::array<uint8_t, 16> kRegisters = {4, 0, 4, 0, 3, 0, 3, 1, 2, 0, 2};
  const unsigned base = reg_or_sp(word, 5);
  const unsigned index = reg(word, 16);
  if (index != StackStep::kZero) return step.set(base, step.get(base) + step.get(index));
  if (bit(word, 24) == 0)
    return step.add(base, kRegisters[field(word, 15, 12)] * (8 << bit(word, 30)));
  unsigned scale = field(word, 15, 14);
  if (scale >= 2) scale = scale == 3 ? field(word, 11, 10) : 2 + bit(word, 10);
  step.add(base, ((bit(word, 13) << 1U | bit(word, 21)) + 1) << scale);
}

void load_or_store(StackStep& step, uint32_t word) {
  if (field(word, 29, 27) == 0b101) return transfer_pair(step, word);
  if (field(word, 29, 27) == 0b111) return transfer_one(step, word);
  if ((word & 0xbe800000U) == 0x0c800000) return transfer_structures(step, word);
  if ((word & 0xff200400U) == 0xd9200400) {  // STG and its like, with writeback
    return step.add(reg_or_sp(word, 5), 16 * signed_bits(field(word, 20, 12), 9));
  }
  if (field(word, 29, 24) == 0b001000) {  // exclusive and ordered; CAS, CASP
    for (const unsigned low : {0U, 10U, 16U}) step.forget(reg(word, low));
    if (bit(word, 31) == 0) step.forget(reg(word | 1U << 16U, 16));
  } else if ((word & 0x3b200c00U) == 0x19000400) {  // CPY, SET
    for (const unsigned low : {0U, 5U, 16U}) step.forget(reg(word, low));
  } else if (bit(word, 26) == 0) {
    step.forget(reg(word, 0));
  }
}

void scalable_vector(StackStep& step, uint32_t word) {
  if ((word & 0xffa0f000U) != 0x04205000) return step.forget(reg(word, 0));
  const bool subtracts = bit(word, 10) != 0;  // ADDVL, ADDPL
  step.set(reg_or_sp(word, 0),
           subtracts ? step.get(reg_or_sp(word, 16)) - RegisterValue{} : RegisterValue{});
}

}  // namespace

void step_aarch64(StackStep& step, uint32_t word) {
  const uint32_t group = field(word, 28, 25);
  if (group >> 1U == 0b100) return process_immediate(step, word);
  if (group >> 1U == 0b101) return branch_or_system(step, word);
  if ((group & 0b0101U) == 0b0100) return load_or_store(step, word);
  if ((group & 0b0111U) == 0b0101) return process_registers(step, word);
  if (group == 0b0010) return scalable_vector(step, word);
  const bool converts = (word & 0x5f20fc00U) == 0x1e200000 || (word & 0x5f200000U) == 0x1e000000;
  const bool moves_lane = (word & 0xbfe0ec00U) == 0x0e002c00;  // SMOV, UMOV
  if (converts || moves_lane) step.forget(reg(word, 0));
}

}  // namespace harness::isa
