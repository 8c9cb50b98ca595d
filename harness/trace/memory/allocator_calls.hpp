#pragma once

#include <optional>
#include <utility>
#include <vector>

#include "harness/trace/memory/heap_tracker.hpp"
#include "harness/trace/memory/stack_tracker.hpp"

namespace harness::trace {

/// The calls of allocators that one thread or core is in.
class AllocatorCalls {
 public:
  explicit AllocatorCalls(const StackTracker& stack) : stack_(stack) {}

  /// To be asked as each call begins: whether it is the inner working of another, as malloc is of
  /// calloc.
  bool is_nested(const Allocator& allocator);

  /// `key` is whatever the engine will know the call's return by.
  void add(const HeapTracker::Call& call, uint64_t key);

  /// Ends the call on the current stack that has the key, if there is one.
  std::optional<HeapTracker::Call> take(uint64_t key);

  /// One of `other_allocators` begins.
  void begin_other(size_t number);

  /// The number of one that returns to this block without having called an allocator.
  std::optional<size_t> take_other(uint64_t block) {
    if (block != other_.return_address || other_.stack != stack_.stack()) return std::nullopt;
    return std::exchange(other_, {}).number;
  }

  /// Whether a call is under way.
  bool is_inside();

  [[nodiscard]] bool empty() const { return pending_.empty(); }

 private:
  struct Pending {
    HeapTracker::Call call;
    uint64_t key = 0;
    const CallStack* stack = nullptr;
    size_t depth = 0;
    CallStack::Frame newest;
  };

  struct Other {
    size_t number = 0;
    uint64_t return_address = kNoReturn;
    const CallStack* stack = nullptr;
  };

  static bool was_abandoned(const Pending& pending);

  const StackTracker& stack_;
  std::vector<Pending> pending_;
  Other other_;
};

}  // namespace harness::trace
