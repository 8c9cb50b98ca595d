#include "harness/analysis/code/register_tracker.hpp"

#include "harness/analysis/code/jump_table.hpp"

namespace harness::code {
namespace {

using Kind = isa::Transfer::Kind;
using isa::kNoRegister;
using isa::kPc;
using isa::mask;
using isa::Operation;

constexpr isa::Register kRiscvT0 = 5;

Value constant(uint64_t number) {
  return {.number = number, .based = true, .varies = false, .certain = true};
}

/// An index has no part in the address of its table.
Value as_index(Value value, const Sum& sum) {
  if (!value.varies || value.based) return {.shift = sum.second.amount};
  value.shift = static_cast<uint8_t>((value.shift + sum.second.amount) % 64);
  value.is_signed = value.is_signed || (!sum.is_loaded && sum.second.is_signed);
  return value;
}

std::optional<Sum> sum_of_move(const isa::Instruction& move) {
  const isa::Operand& source = move.second;
  if (source.reg != kNoRegister) {
    if (source.width == 1 || source.width == 2) return std::nullopt;
    return source.amount == 0 ? Sum{source.reg, {.immediate = source.immediate}}
                              : Sum{.second = source};
  }
  // No program is linked so low, and a small number would pass for the address of a table. RISC-V
  // needs them for its range checks, which compare two registers.
  constexpr int64_t kLowestAddress = 0x10000;
  if (source.immediate < kLowestAddress && move.set != InstructionSet::Riscv64) return std::nullopt;
  return Sum{.second = source};
}

std::optional<Sum> sum_of_load(const isa::Instruction& load, isa::Register sp) {
  const isa::Memory& memory = load.memory;
  if (memory.base == sp || memory.size == 0 || memory.offset.shift != isa::Shift::Left) {
    return std::nullopt;
  }
  return Sum{memory.base, memory.offset, true};
}

std::optional<Sum> sum_of(const isa::Instruction& instruction, isa::Register sp) {
  const isa::Operand& second = instruction.second;
  if (instruction.operation == Operation::Load) return sum_of_load(instruction, sp);
  if (second.shift != isa::Shift::Left || instruction.width % 4 != 0) return std::nullopt;
  const bool is_constant = second.reg == kNoRegister;
  switch (instruction.operation) {
    case Operation::Add:
      if (instruction.first == kNoRegister) return sum_of_move(instruction);
      [[fallthrough]];
    case Operation::LowerHalf:
    case Operation::UpperBits:
      return Sum{instruction.first, second};
    case Operation::Subtract:
      if (!is_constant) break;
      return Sum{instruction.first, {.immediate = -second.immediate}};
    case Operation::Or:  // sets the Thumb bit of a label
      if (!is_constant || second.immediate != 1 || !isa::is_arm32(instruction.set)) break;
      return Sum{instruction.first};
    default:
      break;
  }
  return std::nullopt;
}

}  // namespace

bool sets_link(const isa::Instruction& instruction) {
  return instruction.set == InstructionSet::Arm && instruction.operation == Operation::Add &&
         instruction.destination == isa::architecture(instruction.set).link &&
         instruction.first == kNoRegister && instruction.second.reg == kPc;
}

Value RegisterTracker::get(isa::Register reg) const {
  if (reg == kNoRegister) return {.varies = false, .certain = true};
  if (reg == kPc) return constant(last_.pc);
  if ((known_ & mask(reg)) == 0) return {};
  Value value = values_[reg];
  value.certain = (certain_ & mask(reg)) != 0;
  return value;
}

Value RegisterTracker::add(const Sum& sum) const {
  const Value first = get(sum.first);
  Value second = get(sum.second.reg);
  const auto number = static_cast<uint64_t>(sum.second.immediate);
  const bool is_index = sum.second.amount > 0 ||
                        (sum.is_loaded ? last_.memory.is_signed || (first.based && !second.certain)
                                       : sum.second.is_signed);
  if (sum.second.reg != kNoRegister && is_index) second = as_index(second, sum);
  // Of two variable parts, the entry of a table is the one to keep.
  const bool second_leads = !first.varies || (second.varies && first.width == 0) ||
                            (second.width != 0 && second.width < first.width);
  Value total = second_leads ? second : first;
  if (first.varies && second.varies && !total.indexed) total = {.indexed = true};
  total.number = first.number + second.number;
  total.based = first.based || second.based || (sum.first == kNoRegister && number != 0);
  total.certain = first.certain && second.certain && !(first.varies && second.varies);
  if (total.varies && !sum.is_loaded && number != 0) return {};
  total.number += number;
  if (image_.is_arm()) total.number &= UINT32_MAX;
  return total;
}

Value RegisterTracker::load(const Sum& sum) {
  const Value address = add(sum);
  const uint16_t size = last_.memory.size;
  Value loaded{.width = static_cast<uint8_t>(size), .is_signed = last_.memory.is_signed};
  loaded.indexed = address.varies && (address.based || sum.second.reg != kNoRegister ||
                                      (address.indexed && address.width < architecture_.bits / 8));
  // A range check says nothing of an index that another table gives.
  if (loaded.indexed && ++lookups_ > 1 && address.width != 0 && address.indexed) checked_.reset();
  if (address.based) loaded.source = address.number;
  if (address.varies) return loaded;
  loaded.certain = address.certain;
  if (!text_.holds(address.number)) return loaded;
  if (address.certain) literal_ = {address.number, address.number + size};
  if (size != architecture_.bits / 8) return loaded;
  const std::optional<uint64_t> number = number_in(text_.from(address.number), size);
  // A variable can change, even if it lies among the code.
  if (!number || text_.spans[text_.span_at(address.number)].content == Content::Variable ||
      text_.relocation_in(address.number, size) != nullptr) {
    return loaded;
  }
  return {.number = *number, .based = true, .varies = false, .certain = address.certain};
}

Value RegisterTracker::compute() {
  if (sum_) return sum_->is_loaded ? load(*sum_) : add(*sum_);
  if (last_.operation == Operation::TableBranch && last_.memory.base == kPc) {
    return inline_table(last_.pc, static_cast<uint8_t>(last_.memory.size), false);
  }
  if (last_.operation != Operation::InsertHalf || !image_.is_arm()) return {};
  Value value = get(last_.first);
  value.number = (value.number & UINT16_MAX) | static_cast<uint64_t>(last_.second.immediate) << 16U;
  return value.varies ? Value{} : value;
}

/// What an epilogue loads from the stack is only in doubt, since the code after its return goes on
/// with the values from before. Where there is no pop, any such load may be part of one.
isa::RegisterSet RegisterTracker::restored() const {
  const isa::Register sp = architecture_.stack_pointer;
  if (!last_.memory.loads || (last_.memory.base != sp && last_.destination != sp)) return 0;
  const bool has_pop = image_.is_arm() || last_.set == InstructionSet::X86_64;
  return !has_pop || (last_.writes & mask(sp)) != 0 ? last_.writes : 0;
}

void RegisterTracker::execute() {
  const isa::Register to = last_.destination;
  literal_.reset();
  sum_ = sum_of(last_, architecture_.stack_pointer);
  // The operand of ARM's `addls pc, pc, index, lsl #2` is no entry, wherever it was loaded from.
  if (last_.may_be_skipped() && to == kPc && sum_) known_ &= ~(varying_ & mask(sum_->second.reg));
  result_ = compute();
  if (text_.relocation_in(last_.address, last_.bytes.size()) != nullptr) {
    result_ = {.width = result_.width, .indexed = result_.indexed};
    literal_.reset();
  }
  const isa::RegisterSet pops = restored();
  overwritten_ = last_.writes & ~pops;
  known_ &= ~overwritten_;
  certain_ &= ~last_.writes;
  popped_ &= ~overwritten_;
  const bool is_thumb1 = last_.set == InstructionSet::Thumb && last_.bytes.size() == 2;
  if (is_thumb1 && pops != 0) popped_ = pops;
  if (to >= kPc || (!sum_ && result_.varies)) return;
  values_[to] = result_;
  known_ |= mask(to);
  if (result_.certain && !last_.may_be_skipped()) certain_ |= mask(to);
  varying_ = result_.varies ? varying_ | mask(to) : varying_ & ~mask(to);
}

void RegisterTracker::resolve(Instruction& instruction) {
  isa::Transfer& transfer = instruction.transfer;
  if (transfer.target) {
    const std::optional<Value> table = case_helper_table(image_, text_, instruction);
    dispatches_ = table.has_value();
    result_ = table.value_or(Value{});
    return;
  }
  // Armv4T calls with `mov lr, pc` and a jump, and returns by way of a low register.
  if (linked_) transfer.kind = Kind::Call;
  const bool is_plain = sum_ && !sum_->is_loaded && sum_->second.reg == kNoRegister;
  const isa::Register through = is_plain ? sum_->first : kNoRegister;
  if (!result_.varies && result_.certain) {
    transfer.target = image_.code_address(result_.number);
    transfer.switches_mode = instruction.set == InstructionSet::Thumb && through == kPc;
    if (transfer.kind == Kind::Return) transfer.kind = Kind::Jump;
    return;
  }
  if (transfer.kind != Kind::Jump) return;
  // RISC-V's helpers that save registers are called with t0 as the link.
  const bool by_t0 = instruction.set == InstructionSet::Riscv64 && through == kRiscvT0 &&
                     (known_ & mask(kRiscvT0)) == 0;
  if (by_t0 || (popped_ & mask(through)) != 0) {
    transfer.kind = Kind::Return;
  } else {
    dispatches_ = result_.varies && (result_.indexed || result_.based ||
                                     looks_like_switch(image_, instruction, result_));
  }
}

void RegisterTracker::check_range(const isa::Transfer& transfer) {
  using isa::Condition;
  constexpr uint64_t kMostCases = 0x10000;
  // A branch that makes its own comparison has the limit first.
  const bool compares = last_.operation == Operation::Compare && last_.first != kNoRegister;
  const bool if_above = last_.condition == (compares ? Condition::Below : Condition::Above);
  const bool if_within =
      last_.condition == (compares ? Condition::AboveOrEqual : Condition::BelowOrEqual);
  if (const Value limit = get(last_.first); compares && !limit.varies) compared_ = limit.number;
  const std::optional<uint64_t> allowed =
      compared_ && *compared_ < kMostCases ? std::optional(*compared_ + 1) : std::nullopt;
  // ARM makes the dispatch itself conditional on the check.
  cases_ = transfer.conditional ? allowed : checked_;
  checked_ = if_above ? allowed : std::nullopt;
  if (if_within && allowed && transfer.target > last_.address) {
    checked_ahead_[transfer.target.value_or(0)] = *allowed;
  }
  compared_.reset();
  lookups_ = 0;
}

Instruction RegisterTracker::follow(const isa::Instruction& next) {
  last_ = next;
  it_block_.apply(last_);
  Instruction instruction{last_.address, last_.bytes, last_.set, last_.operation, last_.transfer};
  const isa::Transfer& transfer = instruction.transfer;
  while (!checked_ahead_.empty() && checked_ahead_.begin()->first <= last_.address) {
    if (checked_ahead_.begin()->first == last_.address) checked_ = checked_ahead_.begin()->second;
    checked_ahead_.erase(checked_ahead_.begin());
  }

  execute();
  dispatches_ = false;
  if (transfer.kind == Kind::SystemCall) certain_ = 0;
  if (isa::is_branch(transfer)) {
    resolve(instruction);
    check_range(transfer);
    popped_ = 0;
    if (transfer.kind == Kind::Call || !transfer.conditional) {
      const bool keeps = transfer.kind == Kind::Call && image_.is_arm();
      known_ &= ~varying_;
      certain_ &= keeps ? architecture_.callee_saved : 0;
    }
  } else if (last_.operation == Operation::Compare && last_.second.reg == kNoRegister) {
    compared_ = last_.second.immediate;
  }
  linked_ = sets_link(last_);
  return instruction;
}

}  // namespace harness::code
