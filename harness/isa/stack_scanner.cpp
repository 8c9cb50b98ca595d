#include "harness/isa/stack_scanner.hpp"

#include <algorithm>
#include <bit>

namespace harness::isa {
namespace {

using Change = StackEffect::Change;

RegisterValue at(StackPosition position) {
  return {.kind = RegisterValue::Kind::Stack, .number = position.offset, .origin = position.origin};
}

int64_t distance(const RegisterValue& from, const RegisterValue& to) {
  return (constant(to.number) - constant(from.number)).number;
}

/// The low `width` bytes of a value, extended; 0 stands for all.
RegisterValue extended(const RegisterValue& value, unsigned width, bool is_signed) {
  if (width == 4) return is_signed ? signed_word(value) : unsigned_word(value);
  return width == 0 ? value : RegisterValue{};
}

std::optional<StackEffect::Access> stack_access(const Instruction& instruction, Register sp) {
  const Memory& memory = instruction.memory;
  if (memory.is_plain && memory.base == sp && memory.offset.reg == kNoRegister &&
      !memory.has_segment) {
    return StackEffect::Access{memory.offset.immediate, memory.stores};
  }
  // x86's push, pop and call may move between the stack and another operand in memory.
  if (instruction.writeback.reg != sp || !memory.loads || !memory.stores) return std::nullopt;
  const int64_t step = instruction.writeback.step.immediate;
  return StackEffect::Access{std::min<int64_t>(step, 0), step < 0};
}

}  // namespace

StackScanner::StackScanner(InstructionSet set, const LiteralReader& literals)
    : architecture_(&architecture(set)), literals_(&literals) {
  move_to({});
}

RegisterValue StackScanner::get(Register reg) const {
  if (reg == kNoRegister) return constant(0);
  return reg == kPc ? RegisterValue{} : registers_[reg];
}

RegisterValue StackScanner::get(const Operand& operand) const {
  // A size that is extended from an `int` is the argument of alloca, and no part of a fixed frame.
  if (operand.shift == Shift::Other || (operand.width != 0 && operand.is_signed)) return {};
  const RegisterValue value = extended(get(operand.reg), operand.width, false);
  return (operand.shift == Shift::Left ? value << operand.amount : value >> operand.amount) +
         constant(operand.immediate);
}

std::optional<StackPosition> StackScanner::position_in(Register reg) const {
  const RegisterValue value = get(reg);
  if (value.kind != RegisterValue::Kind::Stack) return std::nullopt;
  return StackPosition{.origin = value.origin, .offset = value.number};
}

/// ARM loads the size of a large frame from among the code.
RegisterValue StackScanner::literal(const Instruction& load) const {
  const std::optional<uint64_t> address = load.relative_address();
  if (!address || architecture_->bits != 32 || load.memory.size != 4) return {};
  const std::optional<uint32_t> word = *literals_ ? (*literals_)(*address) : std::nullopt;
  return word ? constant(*word) : RegisterValue{};
}

RegisterValue StackScanner::result_of(const Instruction& instruction) const {
  const RegisterValue left = get(instruction.first);
  const Operand& right = instruction.second;
  switch (instruction.operation) {
    case Operation::Add:
    case Operation::LowerHalf:
    case Operation::UpperBits:
      return left + get(right);
    case Operation::Subtract:
      return left - get(right);
    case Operation::ReverseSubtract:
      return get(right) - left;
    case Operation::And:
      return left & get(right);
    case Operation::AndNot:
      return left & ~get(right);
    case Operation::Or:
      return left | get(right);
    case Operation::OrNot:
      return left | ~get(right);
    case Operation::InsertHalf:
      return (left & ~(constant(0xffff) << right.amount)) | constant(right.immediate)
                                                                << right.amount;
    case Operation::Load:
      return literal(instruction);
    default:
      return {};
  }
}

void StackScanner::set(Register reg, RegisterValue value, uint64_t end, StackEffect& effect) {
  if (reg >= kRegisters) return;
  if (architecture_->bits == 32 && value.kind == RegisterValue::Kind::Constant) {
    value = signed_word(value);
  }
  if (reg != architecture_->stack_pointer) {
    registers_[reg] = effect.conditional ? RegisterValue{} : value;
    return;
  }
  const RegisterValue old = registers_[reg];
  if (value == old) return;
  const RegisterValue::Kind kind =
      value.origin == old.origin ? value.kind : RegisterValue::Kind::Unknown;
  effect.change = kind == RegisterValue::Kind::Below ? Change::Grow : Change::Set;
  effect.amount = 0;
  if (kind == RegisterValue::Kind::Stack) {
    effect.change = Change::Add;
    effect.amount = distance(old, value);
  } else if (kind == RegisterValue::Kind::Aligned) {
    effect.change = Change::Align;
    effect.amount = int64_t{1} << value.bits;
    effect.added = distance(old, value);
  }
  const bool is_known = value.kind == RegisterValue::Kind::Stack && !effect.conditional;
  registers_[reg] = is_known ? value : at({.origin = end});
}

/// The registers that it leaves unknown, apart from its destination.
RegisterSet StackScanner::clobbered_by(const Instruction& instruction) const {
  const RegisterSet sp = mask(architecture_->stack_pointer);
  RegisterSet lost =
      instruction.writes & ~mask(instruction.destination) & ~mask(instruction.writeback.reg);
  if (instruction.transfer.leaves_exception) lost |= sp;
  if (instruction.transfer.kind == Transfer::Kind::Call || instruction.bytes.empty()) {
    lost |= ~(sp | architecture_->frame_pointers);
  } else if (instruction.transfer.kind == Transfer::Kind::SystemCall ||
             instruction.operation == Operation::Trap) {
    lost |= ~(sp | architecture_->callee_saved);
  }
  return lost & (mask(kRegisters) - 1);
}

void StackScanner::note_comparison(const Instruction& instruction) {
  const Register sp = architecture_->stack_pointer;
  const Register right = instruction.second.reg;
  compared_with_.reset();
  if (instruction.operation != Operation::Compare || instruction.width != 0) return;
  if (instruction.first == sp) compared_with_ = position_in(right);
  if (right == sp) compared_with_ = position_in(instruction.first);
}

void StackScanner::note_operand(const Instruction& instruction) {
  const Memory& memory = instruction.memory;
  const bool accesses = memory.loads || memory.stores;
  const bool pushes_or_pops = memory.is_plain && instruction.writeback.reg == memory.base;
  const bool forms_address = !accesses && instruction.operation == Operation::Add;
  operand_.reset();
  if (!forms_address && (!accesses || pushes_or_pops || memory.has_segment)) return;
  const Operand& offset = accesses ? memory.offset : instruction.second;
  std::optional<StackPosition> position = position_in(accesses ? memory.base : instruction.first);
  if (!position) return;
  position->offset +=
      memory.is_offset_a_bound ? std::min<int64_t>(offset.immediate, 0) : offset.immediate;
  operand_ = {*position, accesses && offset.reg == kNoRegister && !memory.is_offset_a_bound};
}

StackEffect StackScanner::next(const RawInstruction& raw) {
  Instruction instruction = decode(architecture_->set, raw.address, raw.bytes);
  it_block_.apply(instruction);
  note_comparison(instruction);
  if (architecture_->red_zone != 0) note_operand(instruction);

  const Register sp = architecture_->stack_pointer;
  StackEffect effect{.conditional = instruction.may_be_skipped(),
                     .access = stack_access(instruction, sp)};
  const uint64_t end = raw.address + raw.bytes.size();
  const RegisterValue result =
      extended(result_of(instruction), instruction.width, instruction.is_signed);
  const auto& [updated, step] = instruction.writeback;
  if (updated != kNoRegister) set(updated, get(updated) + get(step), end, effect);
  for (RegisterSet lost = clobbered_by(instruction); lost != 0; lost &= lost - 1) {
    set(static_cast<Register>(std::countr_zero(lost)), {}, end, effect);
  }
  set(instruction.destination, result, end, effect);
  // x86's LEAVE is reported as a Set, whatever is known of the frame pointer.
  if (instruction.destination == sp && instruction.memory.loads &&
      instruction.operation == Operation::Add) {
    effect.change = Change::Set;
    effect.amount = 0;
  }
  return effect;
}

StackPosition StackScanner::position() const {
  const RegisterValue& value = registers_[architecture_->stack_pointer];
  return {.origin = value.origin, .offset = value.number};
}

void StackScanner::move_to(StackPosition position) {
  registers_[architecture_->stack_pointer] = at(position);
}

bool StackScanner::meet(const StackScanner& other) {
  bool lost = false;
  for (Register reg = 0; reg < kRegisters; ++reg) {
    RegisterValue& value = registers_[reg];
    if (reg == architecture_->stack_pointer || value.kind == RegisterValue::Kind::Unknown ||
        value == other.registers_[reg])
      continue;
    value = {};
    lost = true;
  }
  return lost;
}

}  // namespace harness::isa
