#pragma once

#include <optional>
#include <vector>

#include "harness/trace/memory/heap_tracker.hpp"
#include "harness/trace/memory/stack_tracker.hpp"

namespace harness::trace {

/// The calls of allocators that one thread or core is in.
class AllocatorCalls {
 public:
  explicit AllocatorCalls(const StackTracker& stack) : stack_(stack) {}

  /// Whether a call that begins now is the inner working of another, as malloc is of calloc.
  bool is_nested(const Allocator& allocator);

  /// `key` is whatever the engine will know the call's return by.
  void add(const HeapTracker::Call& call, uint64_t key);

  /// Ends the call on the current stack that has the key, if there is one.
  std::optional<HeapTracker::Call> take(uint64_t key);

  [[nodiscard]] bool empty() const { return pending_.empty(); }

 private:
  struct Pending {
    HeapTracker::Call call;
    uint64_t key = 0;
    const CallStack* stack = nullptr;
    size_t depth = 0;
    CallStack::Call newest;
  };

  static bool was_abandoned(const Pending& pending);

  const StackTracker& stack_;
  std::vector<Pending> pending_;
};

}  // namespace harness::trace
