#include "harness/trace/memory/allocator_calls.hpp"

namespace harness::trace {

// By an exception or longjmp.
bool AllocatorCalls::was_abandoned(const Pending& pending) {
  if (pending.depth == 0) return false;
  const std::vector<CallStack::Frame>& calls = pending.stack->frames();
  return calls.size() < pending.depth ||
         calls[pending.depth - 1].pointer != pending.newest.pointer ||
         calls[pending.depth - 1].return_address != pending.newest.return_address;
}

bool AllocatorCalls::is_inside() {
  std::erase_if(pending_, was_abandoned);
  return !pending_.empty();
}

void AllocatorCalls::begin_other(size_t number) {
  const uint64_t address = stack_.return_address();
  if (address != kNoReturn && !is_inside()) other_ = {number, address, stack_.stack()};
}

bool AllocatorCalls::is_nested(const Allocator& allocator) {
  other_ = {};
  if (pending_.empty() || !is_inside()) return false;
  return std::any_of(pending_.begin(), pending_.end(), [&](const Pending& pending) {
    if (pending.call.allocator->is_pool != allocator.is_pool) return false;
    if (pending.stack != stack_.stack()) return false;
    if (pending.stack == nullptr) return true;
    const auto is_interrupt = [](const CallStack::Frame& call) {
      return call.return_address == kNoReturn;
    };
    const auto since = std::span(pending.stack->frames()).subspan(pending.depth);
    return std::none_of(since.begin(), since.end(), is_interrupt);
  });
}

void AllocatorCalls::add(const HeapTracker::Call& call, uint64_t key) {
  const CallStack* const stack = stack_.stack();
  const size_t depth = stack != nullptr ? stack->frames().size() : 0;
  pending_.push_back(
      {call, key, stack, depth, depth != 0 ? stack->frames().back() : CallStack::Frame{}});
}

std::optional<HeapTracker::Call> AllocatorCalls::take(uint64_t key) {
  for (auto pending = pending_.rbegin(); pending != pending_.rend(); ++pending) {
    if (pending->key != key || pending->stack != stack_.stack()) continue;
    const HeapTracker::Call call = pending->call;
    pending_.erase(std::prev(pending.base()));
    return call;
  }
  return std::nullopt;
}

}  // namespace harness::trace
