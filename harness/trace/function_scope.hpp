#pragma once

#include "harness/trace/shadow_stack.hpp"
#include "harness/trace/thread_counts.hpp"

namespace harness::trace {

/// Counts, for one thread, the blocks that run between the entry of the watched function and the
/// moment that its caller resumes, and the instructions of its inlined copies with what they call.
/// Signal handlers are not part of what they interrupt.
class FunctionScope {
 public:
  /// `from` is null where no edge leads to `block`: at the start of a thread or of a handler.
  void enter(const Block* from, const Block& block, ThreadCounts& tally);

  /// Counts `block` as the rest of the block before it, with no edge between them.
  void resume(const Block& block, ThreadCounts& tally) const;

  /// The instructions from `first` up to `end` of the block that was counted last did not run.
  void take_back(const Block& block, uint32_t first, uint32_t end, ThreadCounts& tally) const;

  /// With `may_be_call`, the handler is counted as a callee until it proves to be none.
  void enter_handler(const Block& interrupted, bool may_be_call) {
    const ShadowStack::Context before = stack_.context();
    stack_.enter_handler(interrupted, kOutside);
    if (may_be_call) stack_.set_context(before);
  }
  void leave_handler() { stack_.leave_handler(); }
  [[nodiscard]] size_t handlers() const { return stack_.handlers(); }

  /// For a program that the watched function has exec'ed.
  void start_inside() { stack_.set_context(kInside); }

  /// Whether the whole of the current block counts.
  [[nodiscard]] bool inside() const { return stack_.context() == kInside; }

  /// Whether that instruction of the current block does.
  [[nodiscard]] bool holds(const Block& block, uint32_t index) const {
    return inside() || is_inlined(block.place, index);
  }

 private:
  static constexpr ShadowStack::Context kOutside = 0;
  static constexpr ShadowStack::Context kInside = 1;

  void enter_symbol(const Block* from, const Block& block, ShadowStack::Step step,
                    ThreadCounts& tally);

  /// What the function has of the instructions from `first` up to `end`.
  struct Share {
    uint64_t instructions = 0;
    uint64_t branches = 0;
    uint64_t inlined_calls = 0;
  };
  [[nodiscard]] Share share_of(const Block& block, uint32_t first, uint32_t end) const;

  ShadowStack stack_;
  bool ever_inside_ = false;
};

}  // namespace harness::trace
