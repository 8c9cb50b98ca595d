#include "harness/trace/memory/stack_tracker.hpp"

namespace harness::trace {
namespace {

using Change = isa::StackEffect::Change;
using Kind = isa::Transfer::Kind;

/// Far from both ends, so that no arithmetic on a guess wraps.
constexpr uint64_t kGuess = uint64_t{1} << 62U;
constexpr uint64_t kHandlerAlignment = 8;

}  // namespace

StackTracker::StackTracker(MemoryTable& book, const StackRules& rules, uint32_t process,
                           uint32_t thread)
    : book_(book), rules_(rules), process_(process), thread_(thread) {
  doubt(Doubt::Set, 0);
}

StackRecord& StackTracker::add_record(size_t order) {
  StackRecord* const shared = book_.stacks.add();
  StackRecord& record = shared != nullptr ? *shared : spares_.emplace_back();
  record.process = process_;
  record.thread = thread_;
  record.order = static_cast<uint32_t>(order);
  record.floor = order == 0 ? room_.start : 0;
  return record;
}

void StackTracker::start_child(uint32_t process) {
  process_ = process;
  thread_ = 1;
  for (size_t order = 0; order < stacks_.size(); ++order) {
    CallStack& stack = stacks_[order];
    stack.move_to(add_record(order), &stack == stack_ && is_sure() ? pointer_ : stack.top());
  }
  leave_handler();  // clone may have given the child a stack of its own
  doubt_.has_left = false;
}

void StackTracker::enter_main() {
  if (is_sure()) stack_->begin_main();
  doubt_.in_main = !is_sure();
}

void StackTracker::leave(const StackBlock& from, const Block& to) {
  const bool is_restart =
      to.address > from.block->address && to.address <= from.block->last_address;
  if (is_restart) return;
  if (!is_sure()) return leave_in_doubt(from, to);
  stack_->leave(from, to, pointer_);
}

[[gnu::noinline]] void StackTracker::leave_in_doubt(const StackBlock& from, const Block& to) {
  if (from.block->exit.kind == Kind::Call || !guessed_.frames().empty()) {
    guessed_.leave(from, to, pointer_);
  } else if (is_indirect(*from.block, to)) {
    doubt_.has_left = true;
    if (stack_ != nullptr) stack_->return_from_main(to.address);
  }
}

void StackTracker::run(const StackInstruction& step) {
  if (step.effect.conditional) return doubt(Doubt::Set, step.site);
  change(step);
}

void StackTracker::see(const StackInstruction& step, uint64_t address) {
  const uint64_t pointer = address - static_cast<uint64_t>(step.effect.access->offset);
  if (!is_sure() || pointer != pointer_) learn(pointer);
  if (step.site != 0) stack_->reach(address, step.site);
  change(step);
}

void StackTracker::change(const StackInstruction& step) {
  const auto amount = static_cast<uint64_t>(step.effect.amount);
  switch (step.effect.change) {
    case Change::None:
      return;
    case Change::Add:
      return move(pointer_ + amount, step.site);
    case Change::Align:
      // A guess stays a guess.
      return move(
          (pointer_ + static_cast<uint64_t>(step.effect.added)) & ~(is_sure() ? amount - 1 : 0),
          step.site);
    case Change::Grow:
      return doubt(stack_ != nullptr ? Doubt::Grown : Doubt::Set, step.site);
    case Change::Set:
      return doubt(Doubt::Set, step.site);
  }
}

void StackTracker::move(uint64_t pointer, Site site) {
  pointer_ = pointer;
  if (is_sure()) {
    watched_ = {pointer - rules_.red_zone, pointer};
    if (site != 0) stack_->reach(pointer, site);
    if (pointer > stack_->top()) stack_->raise_top(pointer);
    return;
  }
  doubt_.highest = std::max(doubt_.highest, pointer);
  if (pointer >= doubt_.lowest || site == 0) return;
  doubt_.lowest = pointer;
  doubt_.deepest = site;
}

void StackTracker::give_up_doubt() {
  if (stack_ == nullptr || is_sure()) return;
  if (has_grown()) return stack_->note_unresolved(doubt_.cause);
  if (doubt_.lowest < doubt_.start) stack_->note_unresolved(doubt_.deepest);
}

void StackTracker::doubt(Doubt::Kind kind, Site cause) {
  // What grows further, or has a handler's frame put below it, will be seen from there.
  if (has_grown() && kind != Doubt::Set) return;
  if (kind == Doubt::Set) give_up_doubt();
  if (stack_ != nullptr) stack_->note_growing(kind == Doubt::Grown ? cause : 0);
  const bool may_watch = kind == Doubt::Grown && stack_ == &stacks_.front();
  watched_ =
      may_watch && room_.start != 0 ? AddressRange{room_.start, stack_->top()} : AddressRange{};
  if (is_sure()) doubt_.has_left = doubt_.in_main = false;
  doubt_.kind = kind;
  doubt_.cause = doubt_.deepest = cause;
  doubt_.start = doubt_.lowest = doubt_.highest = pointer_ = kGuess;
  guessed_.clear();
}

// A later stack in the same memory is another one, unless its block is the same.
bool StackTracker::is_freed(const CallStack& stack) const {
  const auto known = blocks_.find(&stack);
  if (known == blocks_.end()) return false;
  const AddressRange block = rules_.block_around(known->second.end - 1);
  return block.start != known->second.start || block.end != known->second.end;
}

CallStack* StackTracker::stack_at(uint64_t pointer, uint64_t slack) {
  if (pointer - room_.start <= room_.end - room_.start && stack_ != nullptr) {
    return &stacks_.front();
  }
  const auto holds = [&](const CallStack& stack) {
    return pointer <= stack.top() && pointer + slack >= stack.lowest();
  };
  // The first address of one stack may be the last of its neighbour.
  auto above = by_top_.lower_bound(pointer);
  while (above != by_top_.end() && is_freed(*above->second)) above = by_top_.erase(above);
  if (above != by_top_.end() && holds(*above->second)) return above->second;
  if (stack_ != nullptr && holds(*stack_) && !is_freed(*stack_)) return stack_;
  if (stacks_.empty() && rules_.room_around) room_ = rules_.room_around(pointer - 1);
  StackRecord& record = add_record(stacks_.size());
  CallStack& stack = stacks_.emplace_back(record, pointer);
  const AddressRange block =
      rules_.block_around ? rules_.block_around(pointer - 1) : AddressRange{};
  if (block.start > record.floor) {
    record.floor = block.start;
    blocks_[&stack] = block;
  }
  return by_top_[pointer] = &stack;
}

void StackTracker::learn(uint64_t pointer) {
  if (is_sure()) doubt(Doubt::Interrupted, 0);  // something unseen has moved it
  const uint64_t shift = pointer - pointer_;
  if (!has_grown()) {
    stack_ = stack_at(doubt_.start + shift,
                      doubt_.kind == Doubt::Interrupted ? rules_.handler_frame : 0);
  }
  stack_->raise_top(doubt_.highest + shift);
  // What grew is on the account of the function that grew it, not of its callees or callers.
  if (has_grown()) stack_->reach(doubt_.start + shift, doubt_.cause);
  stack_->note_growing(0);
  if (guessed_.frames().empty() && !doubt_.in_main && doubt_.deepest != 0) {
    stack_->unwind_below(doubt_.start + shift);  // the calls above it had not ended yet
    stack_->reach(doubt_.lowest + shift, std::exchange(doubt_.deepest, 0));
  }
  stack_->unwind_below(doubt_.highest + shift);
  if (doubt_.has_left) stack_->unwind_from(doubt_.highest + shift);
  stack_->add_calls_of(guessed_, shift);
  guessed_.clear();
  if (doubt_.in_main) stack_->begin_main();
  if (doubt_.deepest != 0) stack_->reach(doubt_.lowest + shift, doubt_.deepest);
  doubt_.kind = Doubt::None;
  move(pointer, 0);
}

std::optional<SavedRegisters> StackTracker::interrupt(uint64_t pushed) {
  std::optional<SavedRegisters> below;
  const Site handler = block_->steps.front().site;
  if (is_sure()) {
    stack_->interrupt(previous_->steps.back().site, pointer_);
    if (pushed != 0) move((pointer_ - pushed) & ~(kHandlerAlignment - 1), handler);
    below.emplace(*stack_, pointer_);
  }
  doubt(Doubt::Interrupted, handler);
  doubt_.has_left = false;
  return below;
}

void StackTracker::leave_handler() {
  doubt(Doubt::Set, 0);
  doubt_.has_left = true;
}

void StackTracker::finish() { give_up_doubt(); }

uint64_t StackTracker::return_address() const {
  const CallStack* const stack = guessed_.frames().empty() ? stack_ : &guessed_;
  return stack != nullptr && !stack->frames().empty() ? stack->frames().back().return_address
                                                      : kNoReturn;
}

HeapSite::Chain StackTracker::chain() const {
  HeapSite::Chain chain{};
  size_t length = 0;
  const auto add = [&](const std::vector<CallStack::Frame>& calls) {
    for (auto call = calls.rbegin(); call != calls.rend() && length < chain.size(); ++call) {
      if (call->site != 0) chain[length++] = call->site;
    }
  };
  add(guessed_.frames());
  if (stack_ != nullptr) add(stack_->frames());
  return chain;
}

}  // namespace harness::trace
