#pragma once

#include "harness/trace/shadow_stack.hpp"
#include "harness/trace/tally.hpp"

namespace harness::trace {

/// Counts, for one thread, the blocks that run between the entry of the watched function and the
/// moment that its caller resumes. Signal handlers are not part of what they interrupt.
class FunctionScope {
 public:
  /// `from` is null where no edge leads to `block`: at the start of a thread or of a handler.
  void enter(const Block* from, const Block& block, Tally& tally);

  /// Counts `block` as the rest of the block before it, with no edge between them.
  void resume(const Block& block, Tally& tally) const;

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

  [[nodiscard]] bool inside() const { return stack_.context() == kInside; }

 private:
  static constexpr ShadowStack::Context kOutside = 0;
  static constexpr ShadowStack::Context kInside = 1;

  ShadowStack stack_;
  bool ever_inside_ = false;
};

}  // namespace harness::trace
