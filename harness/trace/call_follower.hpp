#pragma once

#include <vector>

#include "harness/trace/call_recorder.hpp"

namespace harness::trace {

/// Tells from the order of one thread's blocks which function runs, and who called it.
///
/// - A jump or a fall into another function is a tail call, which ends when its caller does.
/// - A stub of the linker's, and the loader's code that binds one, are called beside their target.
/// - A return or a jump into the midst of a function resumes that function's newest activation, as
///   longjmp and exceptions do. If there is none, the stack has been switched, and starts afresh.
/// - A handler has no caller, and is no part of what it interrupts.
class CallFollower {
 public:
  CallFollower(CallTable& book, bool has_models) : recorder_(book, has_models) {}

  void start(uint32_t process, uint32_t thread, bool is_task = false);

  /// The thread goes on as the first of a new process, with the calls that are under way.
  void start_child(uint32_t process);

  /// To come before start_child, where the child has no copy of its parent's follower.
  void inherit(const CallFollower& parent) {
    frames_ = parent.frames_;
    handlers_ = parent.handlers_;
  }

  /// The thread has ended, and the next block is another's first.
  void reuse();

  [[nodiscard]] Work& clock() { return recorder_.clock(); }
  [[nodiscard]] bool has_models() const { return recorder_.has_models(); }

  /// Whether `cross` must come between the two.
  static bool crosses(const Block& from, const Block& to) { return from.stays_in != to.starts_in; }

  /// `from` has no instructions at the start of a thread or a handler. Neither this nor the next
  /// adds the block to the clock.
  void cross(const Block& from, const Block& to);

  /// `block` is the rest of one that was entered before, or a task goes on in it.
  void resume(const Block& block);

  void enter_handler();
  void leave_handler();

 private:
  /// Beyond this, calls are taken never to return.
  static constexpr size_t kMostFrames = size_t{1} << 22U;

  enum class Link : uint8_t { Root, Call, Tail };
  enum class Role : uint8_t { Plain, Stub, UnboundStub, Binder };

  struct Frame {
    CallRecorder::Activation activation;
    uint64_t return_address = 0;
    uint64_t extent = 0;  ///< Place::function
    const Block* site = nullptr;
    const Block* entry = nullptr;
    Link link = Link::Root;
    Role role = Role::Plain;
    bool is_nested = false;
  };

  [[nodiscard]] size_t base() const { return handlers_.empty() ? 0 : handlers_.back(); }

  void follow(const Block& from, const Block& to);
  void call(const Block& from, const Block& to);
  void jump(const Block& from, const Block& to);
  void tail_call(const Block& from, const Block& to, uint64_t function);
  void pass_through(const Block& from, const Block& to);
  void start_afresh(const Block& to, bool is_lost);
  void run_into_entries(const Block& block);
  bool jump_back(const Block& to);
  bool unwind(const Block& to);
  void push(CallTable::Arc& arc, Frame frame, bool is_call);
  void pop_to(size_t size);
  void reopen(size_t first);

  CallRecorder recorder_;
  std::vector<Frame> frames_;
  std::vector<size_t> handlers_;  // where each one's frames begin; all below the last are closed
  bool is_at_entry_point_ = false;
};

}  // namespace harness::trace
