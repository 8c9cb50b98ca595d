#include "harness/isa/stack_scanner.hpp"

#include <bit>

#include "harness/isa/stack_step.hpp"

namespace harness::isa {
namespace {

using Change = StackEffect::Change;

struct Roles {
  unsigned stack_pointer;
  uint32_t frame_pointers;  // a mask
};

Roles roles(InstructionSet set) {
  switch (set) {
    case InstructionSet::X86_64:
      return {4, 1U << 5U};
    case InstructionSet::Aarch64:
      return {31, 1U << 29U};
    case InstructionSet::Riscv64:
      return {2, 1U << 8U};
    case InstructionSet::Arm:
    case InstructionSet::Thumb:
      break;
  }
  return {13, 1U << 7U | 1U << 11U};
}

RegisterValue at(StackPosition position) {
  return {.kind = RegisterValue::Kind::Stack, .number = position.offset, .origin = position.origin};
}

int64_t distance(const RegisterValue& from, const RegisterValue& to) {
  return (constant(to.number) - constant(from.number)).number;
}

}  // namespace

StackStep::StackStep(StackScanner& scanner, const RawInstruction& instruction)
    : scanner_(scanner),
      sp_(roles(scanner.set_).stack_pointer),
      end_(instruction.address + instruction.bytes.size()) {}

RegisterValue StackStep::get(unsigned number) const {
  return number == kZero ? constant(0) : scanner_.registers_[number];
}

RegisterValue StackStep::literal(uint64_t address) const {
  const StackScanner::LiteralReader& read = *scanner_.literals_;
  const std::optional<uint32_t> word = read ? read(address) : std::nullopt;
  return word ? constant(static_cast<int32_t>(*word)) : RegisterValue{};
}

void StackStep::access(unsigned base, int64_t offset, bool is_store) {
  if (base == sp_) effect_.access = {.offset = offset, .is_store = is_store};
}

void StackStep::set(unsigned number, RegisterValue value) {
  const bool is_arm =
      scanner_.set_ == InstructionSet::Arm || scanner_.set_ == InstructionSet::Thumb;
  if (number == kZero || (is_arm && number >= 15)) return;
  if (is_arm && value.kind == RegisterValue::Kind::Constant) value = signed_word(value);
  if (number == sp_) {
    move_stack(value);
  } else {
    scanner_.registers_[number] = effect_.conditional ? RegisterValue{} : value;
  }
}

void StackStep::move_stack(const RegisterValue& value) {
  const RegisterValue old = get(sp_);
  if (value == old) return;
  const RegisterValue::Kind kind =
      value.origin == old.origin ? value.kind : RegisterValue::Kind::Unknown;
  report_set();
  if (kind == RegisterValue::Kind::Stack) {
    effect_.change = Change::Add;
    effect_.amount = distance(old, value);
  } else if (kind == RegisterValue::Kind::Aligned) {
    effect_.change = Change::Align;
    effect_.amount = int64_t{1} << value.bits;
    effect_.added = distance(old, value);
  } else if (kind == RegisterValue::Kind::Below) {
    effect_.change = Change::Grow;
  }
  const bool is_known = value.kind == RegisterValue::Kind::Stack && !effect_.conditional;
  scanner_.registers_[sp_] = is_known ? value : at({.origin = end_});
}

void StackStep::report_set() {
  effect_.change = Change::Set;
  effect_.amount = 0;
}

void StackStep::forget_each(uint32_t mask) {
  for (; mask != 0; mask &= mask - 1) forget(static_cast<unsigned>(std::countr_zero(mask)));
}

void StackStep::forget_all_but_stack_and_frame() {
  forget_each(~(1U << sp_ | roles(scanner_.set_).frame_pointers));
}

void StackStep::compare(unsigned left, unsigned right) {
  if (left != sp_ && right != sp_) return;
  const RegisterValue other = get(left == sp_ ? right : left);
  if (other.kind == RegisterValue::Kind::Stack)
    scanner_.compared_with_ = {other.origin, other.number};
}

StackScanner::StackScanner(InstructionSet set, const LiteralReader& literals)
    : set_(set), literals_(&literals) {
  move_to({});
}

StackEffect StackScanner::next(const RawInstruction& instruction) {
  const std::span<const uint8_t> bytes = instruction.bytes;
  compared_with_.reset();
  StackStep step(*this, instruction);
  if (left_in_it_ > 0) {
    --left_in_it_;
    step.may_be_skipped();
  }
  if (set_ == InstructionSet::X86_64) {
    step_x86(step, bytes);
  } else if (bytes.size() == 2 && set_ == InstructionSet::Thumb) {
    step_narrow_thumb(step, instruction.address, little_endian(bytes));
    if (const unsigned length = it_length(bytes); length > 0) left_in_it_ = length;
  } else if (bytes.size() == 2 && set_ == InstructionSet::Riscv64) {
    step_compressed_riscv(step, little_endian(bytes));
  } else if (bytes.size() != 4) {
    step.forget_all_but_stack_and_frame();
  } else if (set_ == InstructionSet::Thumb) {
    step_wide_thumb(step, instruction.address, little_endian(bytes.first(2)),
                    little_endian(bytes.last(2)));
  } else if (set_ == InstructionSet::Arm) {
    step_arm(step, instruction.address, little_endian(bytes));
  } else if (set_ == InstructionSet::Aarch64) {
    step_aarch64(step, little_endian(bytes));
  } else {
    step_riscv(step, little_endian(bytes));
  }
  return step.effect();
}

StackPosition StackScanner::position() const {
  const RegisterValue& value = registers_[roles(set_).stack_pointer];
  return {.origin = value.origin, .offset = value.number};
}

std::optional<StackPosition> StackScanner::position_in(unsigned number) const {
  const RegisterValue& value = registers_.at(number);
  if (value.kind != RegisterValue::Kind::Stack) return std::nullopt;
  return StackPosition{.origin = value.origin, .offset = value.number};
}

void StackScanner::move_to(StackPosition position) {
  registers_[roles(set_).stack_pointer] = at(position);
}

bool StackScanner::meet(const StackScanner& other) {
  const unsigned sp = roles(set_).stack_pointer;
  bool lost = false;
  for (unsigned number = 0; number < registers_.size(); ++number) {
    RegisterValue& value = registers_[number];
    if (number == sp || value.kind == RegisterValue::Kind::Unknown ||
        value == other.registers_[number])
      continue;
    value = {};
    lost = true;
  }
  return lost;
}

}  // namespace harness::isa
