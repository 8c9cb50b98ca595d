#pragma once

#include <algorithm>
#include <cstdint>
#include <memory>
#include <vector>

#include "harness/trace/block.hpp"

namespace harness::trace {

/// The return address of a frame that has no caller.
inline constexpr uint64_t kNoReturn = UINT64_MAX;

/// What an edge between two blocks did to the call stack.
enum class CallStep : uint8_t { Stayed, Called, TailCalled, Resumed, Started };

/// Why the call stack may differ from the program's.
enum class CallDoubt : uint8_t {
  SwitchedStack,  ///< control went into a function that has no frame
  UnknownReturn,  ///< a return matched no call that was seen
  CalledHandler,  ///< what looked like a signal was a call of its handler through a pointer
};

/// Whether `to` follows because `from` has no branch, or did not take it.
inline bool falls_through(const Block& from, const Block& to) {
  return to.address == from.end && (from.exit.kind != isa::Transfer::Kind::Return ||
                                    from.exit.conditional || !to.place.is_entry);
}

/// Whether `from` branched to an address that came from a register or from memory.
inline bool is_indirect(const Block& from, const Block& to) {
  return is_branch(from.exit) && !from.exit.target && !falls_through(from, to);
}

/// A call of the next instruction was not taken, or only reads its own address. One into the middle
/// of the same function is Thumb-1's far jump, or a subroutine in assembly.
inline bool may_be_local_call(const Block& from, const Block& to) {
  return !to.place.is_entry &&
         (to.address == from.end || (to.place.has_sure_extent && isa::is_arm32(to.set)));
}

/// What can be told of an edge before it is followed.
enum class EdgeKind : uint8_t { Other, Call, Return, ComputedJump };

inline EdgeKind kind_of(const Block& from, const Block& to) {
  using Exit = isa::Transfer::Kind;
  if (!to.place.entries.empty()) return EdgeKind::Other;
  if (from.exit.kind == Exit::Return) return EdgeKind::Return;
  if (from.exit.kind == Exit::Jump && is_indirect(from, to)) return EdgeKind::ComputedJump;
  const bool is_call = from.exit.kind == Exit::Call && !may_be_local_call(from, to) &&
                       from.exit.target.value_or(to.address) == to.address;
  return is_call ? EdgeKind::Call : EdgeKind::Other;
}

/// Keeps the call stack of one thread or task, from the blocks that it runs.
///
/// - A jump or a fall into another function is a tail call, which ends when its caller does.
/// - A linker stub, and the loader's code that binds one, are replaced by their target.
/// - A return or an indirect jump into the middle of a function resumes that function's newest
///   frame, as longjmp and exceptions do. Where the stack pointer is known, it decides instead.
/// - A signal or interrupt handler has no caller, and suspends the frames that it interrupts.
/// - If no frame fits, the program has switched stacks, which suspends the frames in the same way.
///
/// `Client` derives from this class, keeps a `Data` in each frame, and hides the hooks that it
/// needs. They run at every call and return, so they are bound at compile time.
template <typename Client, typename Data>
class CallFollower {
 public:
  /// Beyond this many frames, the calls are taken never to return.
  static constexpr size_t kMaxFrames = size_t{1} << 22U;

  enum class Link : uint8_t { Root, Call, Tail };
  enum class Role : uint8_t { Plain, Stub, UnboundStub, Binder };
  struct Frame : Data {
    Link link = Link::Root;
    Role role = Role::Plain;
    uint64_t return_address = kNoReturn;
    uint64_t extent = 0;  ///< the Place::function of the code that runs in it
  };

  /// False for most edges, which need not be followed.
  static bool may_change_frames(const Block& from, const Block& to) {
    return from.stays_in != to.starts_in;
  }

  /// Follows an edge. `from` has no instructions at the start of a thread or a handler.
  [[gnu::always_inline]] CallStep follow(const Block& from, const Block& to) {
    const CallStep step = follow_exit(from, to);
    for (const Entry& entry : to.place.entries) client().run_into(to, entry);
    return step;
  }

  /// The same, and quicker, for a caller that has kept the edge's kind_of.
  [[gnu::always_inline]] void follow(const Block& from, const Block& to, EdgeKind kind) {
    if (has_room_to_call()) [[likely]] {
      const Frame& top = frames_.back();
      if (kind == EdgeKind::Call) return void(call(top, from, to));
      if (top.return_address == to.address) [[likely]] {
        if (kind == EdgeKind::Return) return void(return_from_call());
      } else if (kind == EdgeKind::ComputedJump) {
        if (top.role == Role::Stub) return void(pass_through(from, to));
        if (top.role == Role::Plain && top.extent == to.place.function) return;
      }
    }
    follow_other(from, to);
  }

  /// The same where the stack pointer at the start of `to` is known. `Data::pointer` is then the
  /// stack pointer before the frame's call.
  [[gnu::always_inline]] CallStep follow(const Block& from, const Block& to, uint64_t pointer) {
    if (from.exit.kind == Exit::Call) {
      if (from.exit.conditional && to.address == from.end) return CallStep::Stayed;
      if (from.set == InstructionSet::X86_64) pointer += sizeof(uint64_t);  // the return address
      unwind_from(pointer);
      Frame frame = frames_.empty() ? Frame{} : frames_.back();
      frame.pointer = pointer;
      return call(frame, from, to);
    }
    if (is_indirect(from, to) && return_at(pointer, from, to)) return CallStep::Resumed;
    if (frames_.empty() || frames_.back().extent == to.place.function) return CallStep::Stayed;
    return tail_call(from, to, to.address);
  }

  /// No edge leads to `block`: it is the rest of an earlier one, or a task goes on in it.
  CallStep resume(const Block& block) {
    if (frames_.size() == base()) return start(block);
    return frames_.back().extent == block.place.function ? CallStep::Stayed : switch_stack(block);
  }

  /// A handler starts before the edge out of `interrupted`.
  void enter_handler(const Block& interrupted) {
    suspend({frames_.size(), interrupted.end, true});
    ++handlers_;
  }

  /// The newest handler has ended, by sigreturn or a return from the exception.
  void leave_handler() {
    for (const size_t before = handlers_; before != 0 && handlers_ == before;) leave_segment();
  }

  /// Ends the calls that were made with the stack pointer below `pointer`.
  void unwind_below(uint64_t pointer) {
    while (!frames_.empty() && frames_.back().pointer < pointer) pop();
  }

  /// Also ends those that were made at `pointer`, except for pinned frames.
  void unwind_from(uint64_t pointer) {
    unwind_below(pointer);
    while (frames_.size() > client().pinned_frames() && frames_.back().pointer == pointer) pop();
  }

  void clear() {
    while (!segments_.empty()) leave_segment();
    while (!frames_.empty()) pop();
  }

  [[nodiscard]] const std::vector<Frame>& frames() const { return frames_; }
  [[nodiscard]] size_t handlers() const { return handlers_; }

 private:
  friend Client;
  using Exit = isa::Transfer::Kind;

  CallFollower() = default;

  /// `frame` is about to be pushed for the function at `address`, which `entry` is in. Its Data is
  /// still that of the frame that control comes from. `site` is null if it replaces a stub, or is
  /// the first of its segment.
  void on_push(Frame& /*frame*/, const Block* /*site*/, const Block& /*entry*/,
               uint64_t /*address*/) {}
  /// The frame is about to be popped or suspended.
  void on_leave(const Frame& /*frame*/) {}
  /// The frames from base() on are no longer suspended.
  void on_reenter() {}
  /// The top frame runs again.
  void on_resume() {}
  /// The first `kept` frames are about to be resumed, although an older one might be meant.
  void on_guess(size_t /*kept*/) {}
  void on_doubt(CallDoubt /*doubt*/) {}
  /// A handler returns to the code that calls sigreturn.
  void on_handler_return() {}
  void run_into(const Block& block, const Entry& entry) { tail_call(block, block, entry.function); }
  /// Whether the frame may make way for its own tail call, once several have come in a row.
  static bool is_replaceable(const Frame& /*frame*/) { return true; }
  [[nodiscard]] size_t pinned_frames() const { return 0; }

  /// The frames of a handler, or of a stack that was switched to. All frames below are suspended.
  struct Segment {
    size_t base;
    uint64_t return_address;  ///< where a handler returns to if it was called after all
    bool is_handler;
  };

  /// This many tail calls in a row keep their frames, for a cold piece to jump back into.
  static constexpr size_t kTailCallsKept = 4;

  /// The address by which a function is known that nothing has called, or pointed to.
  static uint64_t identity_of(const Block& block) {
    return block.place.has_sure_extent ? block.place.function : block.address;
  }

  Client& client() { return static_cast<Client&>(*this); }
  [[nodiscard]] size_t base() const { return base_; }
  /// Whether the segment has a frame, and another may be pushed.
  [[nodiscard]] bool has_room_to_call() const {
    return frames_.data() + base() != std::to_address(frames_.end()) && frames_.size() < kMaxFrames;
  }
  [[nodiscard]] bool has_switched() const {
    return !segments_.empty() && !segments_.back().is_handler;
  }

  [[gnu::always_inline]] void push(Frame& frame, const Block* site, const Block& entry,
                                   uint64_t address) {
    if (entry.place.is_stub) frame.role = Role::Stub;
    client().on_push(frame, site, entry, address);
    frames_.emplace_back() = frame;  // push_back would make it go through memory, and wait there
  }

  [[gnu::always_inline]] void pop() {
    client().on_leave(frames_.back());
    frames_.pop_back();
  }

  [[gnu::always_inline]] CallStep call(Frame frame, const Block& from, const Block& to) {
    frame.link = Link::Call;
    frame.role = Role::Plain;
    frame.return_address = from.end;
    frame.extent = to.place.function;
    push(frame, &from, to, to.address);
    return CallStep::Called;
  }

  [[gnu::always_inline]] CallStep return_from_call() {
    while (frames_.back().link == Link::Tail) [[unlikely]] {
      pop();
    }
    pop();
    client().on_resume();
    return CallStep::Resumed;
  }

  [[gnu::always_inline]] bool return_at(uint64_t pointer, const Block& from, const Block& to) {
    const bool has_unwound = !frames_.empty() && frames_.back().pointer < pointer;
    unwind_below(pointer);
    if (frames_.empty()) return has_unwound;
    const Frame& top = frames_.back();
    if (top.return_address == to.address ||
        (from.exit.kind == Exit::Return && top.pointer == pointer)) {
      return_from_call();
      return true;
    }
    if (has_unwound) client().on_resume();
    return has_unwound;
  }

  [[gnu::noinline]] void follow_other(const Block& from, const Block& to) { follow(from, to); }

  [[gnu::always_inline]] CallStep follow_exit(const Block& from, const Block& to) {
    if (frames_.size() == base()) [[unlikely]] {
      return start(to);
    }
    const isa::Transfer& exit = from.exit;
    const Frame& top = frames_.back();
    if (exit.kind == Exit::Return && top.return_address == to.address) {
      return return_from_call();
    }
    const bool is_local =
        may_be_local_call(from, to) && (to.address == from.end || to.place.function == top.extent);
    if (exit.kind != Exit::Call || is_local || exit.target.value_or(to.address) != to.address) {
      return jump(from, to);
    }
    if (frames_.size() < kMaxFrames) return call(top, from, to);
    clear();
    return switch_stack(to);
  }

  [[gnu::noinline]] CallStep jump(const Block& from, const Block& to) {
    const Frame& top = frames_.back();
    const bool is_next = falls_through(from, to);
    const bool is_computed = is_indirect(from, to);
    if (!is_computed && !is_next && from.exit.target != to.address) return resume(to);
    const bool is_same = to.place.function == top.extent;
    if (top.role != Role::Plain && (top.role != Role::Binder || (is_computed && !is_same))) {
      return pass_through(from, to);
    }
    if (is_computed) {
      return from.exit.kind == Exit::Return ? follow_odd_return(from, to)
                                            : follow_indirect_jump(from, to);
    }
    if (is_same) return CallStep::Stayed;
    if (!to.place.is_entry && !is_next && jump_back(to)) return CallStep::Resumed;
    return tail_call(from, to, identity_of(to));
  }

  /// This is a switch, a tail call, a return through another register, longjmp or an exception.
  CallStep follow_indirect_jump(const Block& from, const Block& to) {
    const Frame& top = frames_.back();
    const bool is_same = to.place.function == top.extent;
    // In its own function, it is a switch that happens to land there, except on ARM.
    if (top.return_address == to.address && !to.place.is_entry &&
        (!is_same || isa::is_arm32(to.set) || !to.place.has_sure_extent)) {
      return return_from_call();
    }
    if (is_same) return CallStep::Stayed;
    if (to.place.is_entry) return tail_call(from, to, to.address);
    if (unwind(to)) return CallStep::Resumed;
    return to.follows_call ? switch_stack(to) : tail_call(from, to, to.address);
  }

  /// The return does not lead to the caller of the top frame.
  CallStep follow_odd_return(const Block& from, const Block& to) {
    const Frame& top = frames_.back();
    const bool is_first = top.return_address == kNoReturn;
    if (is_first && !segments_.empty() && !has_switched()) return return_from_handler(to);
    if (!to.place.is_entry && unwind(to)) return CallStep::Resumed;
    const bool is_same = to.place.function == top.extent;
    if (!to.place.is_entry && (is_first || (is_same && !to.place.has_sure_extent))) {
      client().on_doubt(CallDoubt::UnknownReturn);
    }
    if (is_first) return start(to);  // as a new task returns to callers that nobody saw
    if (is_same) return CallStep::Stayed;
    // A return to the start of a function is a jump: retpolines and makecontext do that.
    return to.place.is_entry ? tail_call(from, to, to.address) : switch_stack(to);
  }

  /// A handler that was called, or reached by a tail call, returns as any function does.
  CallStep return_from_handler(const Block& to) {
    const bool was_called = to.address == segments_.back().return_address;
    if (base() == 0 || (!was_called && to.address != frames_[base() - 1].return_address)) {
      client().on_handler_return();
      return start(to);
    }
    client().on_doubt(CallDoubt::CalledHandler);
    leave_segment();
    return was_called ? CallStep::Resumed : return_from_call();
  }

  // A loop of tail calls must not grow the stack.
  CallStep tail_call(const Block& from, const Block& to, uint64_t function) {
    Frame frame = frames_.back();
    const auto is_tail = [](const Frame& one) { return one.link == Link::Tail; };
    if (Client::is_replaceable(frame) && frames_.size() > kTailCallsKept &&
        std::all_of(frames_.end() - kTailCallsKept, frames_.end(), is_tail)) {
      pop();
    }
    frame.link = Link::Tail;
    frame.role = Role::Plain;
    frame.extent = function <= to.address ? to.place.function : function;
    push(frame, &from, to, function);
    return CallStep::TailCalled;
  }

  [[gnu::always_inline]] CallStep pass_through(const Block& from, const Block& to) {
    Frame frame = frames_.back();
    if (to.place.function == frame.extent) {
      // An entry that is not bound yet leads back into its table. ARM's `bx pc` only changes the
      // instruction set.
      if (from.exit.kind == Exit::Jump && !from.exit.target && from.set == to.set) {
        frames_.back().role = Role::UnboundStub;
      }
      return CallStep::Stayed;
    }
    pop();
    frame.role = frame.role == Role::UnboundStub ? Role::Binder : Role::Plain;
    frame.extent = to.place.function;
    push(frame, nullptr, to, to.address);
    return CallStep::TailCalled;
  }

  /// A direct jump ends no call. At most it comes back from a cold piece.
  bool jump_back(const Block& to) {
    for (size_t size = frames_.size() - 1; frames_[size].link == Link::Tail; --size) {
      if (frames_[size - 1].extent != to.place.function || to.place.function == 0) continue;
      resume_frame(size);
      return true;
    }
    return false;
  }

  /// Resumes the newest frame that `to` is in, or that made a call which returns there.
  bool unwind(const Block& to) {
    const uint64_t running = frames_.back().extent;
    for (size_t size = frames_.size(); size > 0; --size) {
      const Frame& frame = frames_[size - 1];
      const bool returns = frame.link == Link::Call && frame.return_address == to.address;
      const bool holds = frame.extent == to.place.function && frame.extent != 0;
      if (!returns && (!holds || size == frames_.size())) continue;
      // The running function has jumped there before: it is a cold piece, entered from a table.
      if (frame.link == Link::Tail && frames_[size - 2].extent == running && running != 0) break;
      const size_t kept = returns ? size - 1 : size;
      client().on_guess(kept);
      resume_frame(kept);
      return true;
    }
    return false;
  }

  void resume_frame(size_t kept) {
    while (base() >= kept) leave_segment();
    while (frames_.size() > kept) pop();
    client().on_resume();
  }

  /// Makes `block`'s function the only frame of the current segment.
  [[gnu::noinline]] CallStep start(const Block& block) {
    while (frames_.size() > base()) pop();
    Frame frame{};
    frame.extent = block.place.function;
    push(frame, nullptr, block, identity_of(block));
    return CallStep::Started;
  }

  /// Only the stack that was left first is kept, as a scheduler's is the one to come back to.
  CallStep switch_stack(const Block& to) {
    client().on_doubt(CallDoubt::SwitchedStack);
    if (!has_switched()) suspend({frames_.size(), kNoReturn, false});
    return start(to);
  }

  void suspend(const Segment& next) {
    for (size_t index = frames_.size(); index-- > base();) client().on_leave(frames_[index]);
    segments_.push_back(next);
    base_ = next.base;
  }

  void leave_segment() {
    while (frames_.size() > base()) pop();
    if (segments_.back().is_handler) --handlers_;
    segments_.pop_back();
    base_ = segments_.empty() ? 0 : segments_.back().base;
    client().on_reenter();
    if (frames_.size() > base()) client().on_resume();
  }

  std::vector<Frame> frames_;
  std::vector<Segment> segments_;
  size_t base_ = 0;  // that of the newest segment
  size_t handlers_ = 0;
};

}  // namespace harness::trace
