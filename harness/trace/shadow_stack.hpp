#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "harness/trace/block.hpp"

namespace harness::trace {

/// One thread's calls, followed from the order of its blocks alone: engines cannot be relied on to
/// read the stack pointer.
///
/// Its user keeps a context, a number that says what is running. A call saves the context, and
/// whatever resumes the caller (a return, a caught exception, longjmp) restores it. A tail call is
/// a jump, so the callee inherits both the frame and the context.
class ShadowStack {
 public:
  using Context = uint32_t;

  /// Frames beyond this many are given up, oldest first.
  static constexpr size_t kMostFrames = size_t{1} << 22U;

  enum class Step {
    Stayed,    ///< the same frame runs on
    Called,    ///< a frame was pushed
    Resumed,   ///< a caller runs again
    Stranded,  ///< the context is a guess: no frame fits, or several that differ in it
  };

  /// Follows the edge between two blocks that ran in turn.
  Step follow(const Block& from, const Block& to);

  /// A signal handler starts, in context `outside`, before the edge out of `interrupted`.
  void enter_handler(const Block& interrupted, Context outside);

  /// sigreturn: drops the newest handler's frames.
  void leave_handler();

  [[nodiscard]] Context context() const { return context_; }
  void set_context(Context context) { context_ = context; }
  [[nodiscard]] size_t handlers() const { return handlers_.size(); }
  [[nodiscard]] size_t depth() const { return frames_.size(); }

 private:
  struct Frame {
    uint64_t return_address;
    uint64_t caller;
    Context context;
    bool is_signal;
  };

  void push(const Block& caller, bool is_signal);
  void resume(size_t index);
  Step follow_return(const Block& to);
  Step follow_jump(const Block& from, const Block& to);
  std::optional<Step> unwind_to(const Block& to);

  std::vector<Frame> frames_;
  std::vector<size_t> handlers_;  // the depths of the frames of signals
  Context context_ = 0;
  Context outside_ = 0;
};

}  // namespace harness::trace
