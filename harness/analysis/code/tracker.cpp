#include "harness/analysis/code/tracker.hpp"

#include "harness/analysis/code/jump_table.hpp"
#include "harness/isa/bits.hpp"

namespace harness::code {
namespace {

using Kind = isa::Transfer::Kind;
using Op = Step::Op;

constexpr uint8_t kArmLr = 14;
constexpr uint8_t kRiscvT0 = 5;
constexpr uint64_t kArmPreserved = 0x0ff0;  // r4 to r11

Value constant(uint64_t number) {
  return {.number = number, .based = true, .varies = false, .certain = true};
}

Step step_of(const Piece& piece) {
  switch (piece.set) {
    case InstructionSet::X86_64:
      return x86_step(piece);
    case InstructionSet::Aarch64:
      return aarch64_step(piece);
    case InstructionSet::Arm:
      return arm_step(piece);
    case InstructionSet::Thumb:
      return thumb_step(piece);
    case InstructionSet::Riscv64:
      break;
  }
  return riscv_step(piece);
}

/// An index has no part in the address of its table.
Value as_index(Value value, const Step& step) {
  if (!value.varies || value.based) return {.shift = step.shift};
  value.shift = static_cast<uint8_t>((value.shift + step.shift) % 64);
  value.is_signed = value.is_signed || (step.op == Op::Sum && step.is_signed);
  return value;
}

}  // namespace

isa::Transfer transfer_of(const Piece& instruction) {
  const isa::RawInstruction raw{instruction.address, instruction.bytes};
  switch (instruction.set) {
    case InstructionSet::X86_64:
      return isa::decode_x86(raw);
    case InstructionSet::Aarch64:
      return isa::decode_aarch64(raw);
    case InstructionSet::Arm:
      return isa::decode_arm(raw);
    case InstructionSet::Thumb:
      return isa::decode_thumb(raw);
    case InstructionSet::Riscv64:
      break;
  }
  return isa::decode_riscv(raw);
}

Value Tracker::get(uint8_t reg) const {
  if (reg == Step::kNone) return {.varies = false, .certain = true};
  if (reg == Step::kPc) return constant(pc_);
  if ((known_ & Step::mask(reg)) == 0) return {};
  Value value = values_[reg];
  value.certain = (certain_ & Step::mask(reg)) != 0;
  return value;
}

Value Tracker::sum(const Step& step) const {
  const Value first = get(step.first);
  Value second = get(step.second);
  const bool stale_index = step.op == Op::Load && first.based && !second.certain;
  if (step.second != Step::kNone && (step.shift > 0 || step.is_signed || stale_index)) {
    second = as_index(second, step);
  }
  // Of two variable parts, the entry of a table is the one to keep.
  const bool second_leads = !first.varies || (second.varies && first.width == 0) ||
                            (second.width != 0 && second.width < first.width);
  Value total = second_leads ? second : first;
  if (first.varies && second.varies && !total.indexed) total = {.indexed = true};
  total.number = first.number + second.number;
  total.based = first.based || second.based || (step.first == Step::kNone && step.number != 0);
  total.certain = first.certain && second.certain && !(first.varies && second.varies);
  if (total.varies && step.op == Op::Sum && step.number != 0) return {};
  total.number += step.number;
  if (image_.is_arm()) total.number &= UINT32_MAX;
  return total;
}

Value Tracker::load(const Step& step) {
  const Value address = sum(step);
  Value loaded{.width = step.width, .is_signed = step.is_signed};
  loaded.indexed = address.varies && (address.based || step.second != Step::kNone ||
                                      (address.indexed && address.width < image_.pointer_width()));
  // A range check says nothing of an index that another table gives.
  if (loaded.indexed && ++lookups_ > 1 && address.width != 0 && address.indexed) checked_.reset();
  if (address.based) loaded.source = address.number;
  if (address.varies) return loaded;
  loaded.certain = address.certain;
  if (!region_.holds(address.number)) return loaded;
  if (address.certain) literal_ = {address.number, address.number + step.width};
  const std::optional<uint64_t> number = number_in(region_.from(address.number), step.width);
  // A variable can change, even if it lies among the code.
  if (!number || step.width != image_.pointer_width() ||
      region_.spans[region_.span_at(address.number)].content == Content::Variable ||
      region_.relocation_in(address.number, step.width) != nullptr) {
    return loaded;
  }
  return {.number = *number, .based = true, .varies = false, .certain = address.certain};
}

void Tracker::execute(const Step& step, const Piece& piece, bool conditional) {
  result_ = {};
  literal_.reset();
  // The operand of ARM's `addls pc, pc, index, lsl #2` is no entry, wherever it was loaded from.
  if (conditional && step.to == Step::kPc) known_ &= ~(varying_ & Step::mask(step.second));
  if (step.op == Op::Sum) {
    result_ = sum(step);
  } else if (step.op == Op::Load) {
    result_ = load(step);
  } else if (step.op == Op::TopHalf && !get(step.to).varies) {
    result_ = get(step.to);
    result_.number = (result_.number & UINT16_MAX) + step.number;
  } else if (step.op == Op::TableJump) {
    result_ = inline_table(pc_, step.width, false);
  }
  if (region_.relocation_in(piece.address, piece.bytes.size()) != nullptr) {
    result_ = {.width = result_.width, .indexed = result_.indexed};
    literal_.reset();
  }
  known_ &= ~step.writes;
  certain_ &= ~step.doubts;
  popped_ &= ~(step.writes | Step::mask(step.to));
  const bool pops = piece.set == InstructionSet::Thumb && piece.bytes[1] == 0xbc;
  if (pops && piece.bytes.size() == 2) popped_ = piece.bytes[0];
  if (step.to >= Step::kPc) return;
  const uint64_t mask = Step::mask(step.to);
  values_[step.to] = result_;
  known_ |= mask;
  certain_ = result_.certain && !conditional ? certain_ | mask : certain_ & ~mask;
  varying_ = result_.varies ? varying_ | mask : varying_ & ~mask;
}

void Tracker::resolve(const Step& step, Instruction& instruction) {
  isa::Transfer& transfer = instruction.transfer;
  if (transfer.target) {
    const std::optional<Value> table = case_helper_table(image_, region_, instruction);
    dispatches_ = table.has_value();
    result_ = table.value_or(Value{});
    return;
  }
  const bool thumb = instruction.set == InstructionSet::Thumb;
  // Armv4T calls with `mov lr, pc` and a jump, and returns by way of a low register.
  if (linked_) transfer.kind = Kind::Call;
  if (!result_.varies && result_.certain) {
    transfer.target = image_.code_address(result_.number);
    transfer.switches_mode = thumb && step.first == Step::kPc && step.op == Op::Sum;
    if (transfer.kind == Kind::Return) transfer.kind = Kind::Jump;
    return;
  }
  if (transfer.kind != Kind::Jump) return;
  const bool plain = step.op == Op::Sum && step.second == Step::kNone;
  // RISC-V's helpers that save registers are called with t0 as the link.
  const bool by_t0 = instruction.set == InstructionSet::Riscv64 && step.first == kRiscvT0 &&
                     (known_ & Step::mask(kRiscvT0)) == 0;
  if (plain && (by_t0 || (popped_ & Step::mask(step.first)) != 0)) {
    transfer.kind = Kind::Return;
  } else {
    dispatches_ = result_.varies && (result_.indexed || result_.based ||
                                     looks_like_switch(image_, instruction, result_));
  }
}

void Tracker::check_range(const Step& step, const isa::Transfer& transfer, uint64_t address) {
  constexpr uint64_t kMostCases = 0x10000;
  if (step.op == Op::IfAbove || step.op == Op::IfNotAbove) {
    if (const Value limit = get(step.first); step.first != Step::kNone) {
      compared_ = limit.varies ? std::nullopt : std::optional(limit.number);
    }
  }
  const std::optional<uint64_t> allowed =
      compared_ && *compared_ < kMostCases ? std::optional(*compared_ + 1) : std::nullopt;
  // ARM makes the dispatch itself conditional on the check.
  cases_ = transfer.conditional ? allowed : checked_;
  checked_ = step.op == Op::IfAbove ? allowed : std::nullopt;
  if (step.op == Op::IfNotAbove && allowed && transfer.target > address) {
    checked_ahead_[transfer.target.value_or(0)] = *allowed;
  }
  compared_.reset();
  lookups_ = 0;
}

Instruction Tracker::follow(const Piece& piece) {
  Instruction instruction{piece.address, piece.bytes, piece.set, transfer_of(piece)};
  isa::Transfer& transfer = instruction.transfer;
  bool conditional = piece.set == InstructionSet::Arm && piece.bytes[3] < 0xe0;
  pc_ = piece.set == InstructionSet::Arm ? piece.address + 8 : piece.end();
  if (piece.set == InstructionSet::Thumb) {
    pc_ = piece.address + 4;
    conditional = governed_ > 0;
    governed_ = conditional ? governed_ - 1 : isa::it_length(piece.bytes);
  }
  while (!checked_ahead_.empty() && checked_ahead_.begin()->first <= piece.address) {
    if (checked_ahead_.begin()->first == piece.address) checked_ = checked_ahead_.begin()->second;
    checked_ahead_.erase(checked_ahead_.begin());
  }

  const Step& step = step_ = step_of(piece);
  execute(step, piece, conditional);
  if (step.op == Op::Compare) compared_ = step.number;
  dispatches_ = false;
  if (transfer.kind == Kind::SystemCall) certain_ = 0;
  if (isa::is_branch(transfer)) {
    transfer.conditional = transfer.conditional || conditional;
    resolve(step, instruction);
    check_range(step, transfer, piece.address);
    popped_ = 0;
    if (transfer.kind == Kind::Call || !transfer.conditional) {
      known_ &= ~varying_;
      certain_ &= transfer.kind == Kind::Call && image_.is_arm() ? kArmPreserved : 0;
    }
  }
  linked_ = piece.set == InstructionSet::Arm && step.op == Op::Sum && step.to == kArmLr &&
            step.second == Step::kPc && step.first == Step::kNone;
  return instruction;
}

}  // namespace harness::code
