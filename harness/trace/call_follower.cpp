#include "harness/trace/call_follower.hpp"

#include <algorithm>
#include <utility>

namespace harness::trace {
namespace {

/// So many tail calls in a row keep their frames, for a cold piece to jump back into.
constexpr size_t kTailCallsKept = 4;
constexpr uint64_t kNoReturn = UINT64_MAX;

bool is_arm(const Block& block) {
  return block.set == InstructionSet::Thumb || block.set == InstructionSet::Arm;
}

/// The address by which a function is known that nothing has called, or pointed to.
uint64_t identity_of(const Block& block) {
  return block.place.has_sure_extent ? block.place.function : block.address;
}

}  // namespace

void CallFollower::start(uint32_t process, uint32_t thread, bool is_task) {
  frames_.clear();
  handlers_.clear();
  is_at_entry_point_ = thread == 1 && !is_task;
  recorder_.start(process, thread, is_task);
}

void CallFollower::start_child(uint32_t process) {
  std::vector<uint64_t> addresses;
  addresses.reserve(frames_.size());
  for (const Frame& frame : frames_) {
    addresses.push_back(frame.activation.function->address + frame.entry->place.bias);
  }
  recorder_.start(process, 1, false);
  const CallTable::Function* caller = nullptr;
  for (size_t index = 0; index < frames_.size(); ++index) {
    Frame& frame = frames_[index];
    if (frame.link == Link::Root) caller = nullptr;
    CallTable::Arc& arc = recorder_.find_arc(caller, frame.site, *frame.entry, addresses[index]);
    frame.activation = {&arc, arc.callee_record};
    caller = arc.callee_record;
  }
  reopen(base());
}

void CallFollower::reuse() {
  pop_to(0);
  recorder_.reuse();
}

void CallFollower::reopen(size_t first) {
  CallTable::Node* parent = nullptr;
  for (size_t index = first; index < frames_.size(); ++index) {
    CallRecorder::Activation& activation = frames_[index].activation;
    activation = recorder_.open(*activation.arc, parent);
    parent = activation.node;
  }
  if (parent != nullptr) recorder_.run(frames_.back().activation);
}

void CallFollower::enter_handler() {
  for (size_t index = frames_.size(); index-- > base();) recorder_.close(frames_[index].activation);
  handlers_.push_back(frames_.size());
}

void CallFollower::leave_handler() {
  if (handlers_.empty()) return;
  pop_to(base());
  handlers_.pop_back();
  reopen(base());
}

/// Any handler that began above `size` frames has ended.
[[gnu::always_inline]] inline void CallFollower::pop_to(size_t size) {
  while (base() > size) [[unlikely]] {
    for (; frames_.size() > base(); frames_.pop_back()) recorder_.close(frames_.back().activation);
    handlers_.pop_back();
    reopen(base());
  }
  for (; frames_.size() > size; frames_.pop_back()) recorder_.close(frames_.back().activation);
}

[[gnu::always_inline]] inline void CallFollower::push(CallTable::Arc& arc, Frame frame,
                                                      bool is_call) {
  frame.is_nested = arc.callee_record->activations != 0;
  if (frame.entry->place.is_stub) frame.role = Role::Stub;
  if (is_call) ++arc.calls;
  if (frame.is_nested) ++arc.nested;
  frame.activation =
      recorder_.open(arc, frame.link != Link::Root ? frames_.back().activation.node : nullptr);
  recorder_.run(frame.activation);
  frames_.push_back(frame);
}

[[gnu::always_inline]] inline void CallFollower::call(const Block& from, const Block& to) {
  CallTable::Arc& arc = recorder_.arc(frames_.back().activation.function, &from, to, to.address);
  push(arc, {{}, from.end, to.place.function, &from, &to, Link::Call}, true);
}

[[gnu::always_inline]] inline void CallFollower::follow(const Block& from, const Block& to) {
  if (frames_.size() == base()) [[unlikely]] {
    return start_afresh(to, false);
  }
  const isa::Transfer& exit = from.exit;
  const Frame& top = frames_.back();
  const bool runs_on = to.address == from.end;
  if (exit.kind == isa::Transfer::Kind::Return && top.return_address == to.address &&
      !(runs_on && exit.conditional)) {
    size_t size = frames_.size() - 1;
    while (frames_[size].link == Link::Tail) --size;
    pop_to(size);
    return recorder_.run(frames_.back().activation);
  }
  // A call of the next instruction was not taken, or only reads its own address. One into the midst
  // of the same function is Thumb-1's far jump, or a subroutine in assembly.
  const bool is_inside = to.place.function == top.extent && to.place.has_sure_extent && is_arm(to);
  if (exit.kind == isa::Transfer::Kind::Call && (to.place.is_entry || !(runs_on || is_inside)) &&
      exit.target.value_or(to.address) == to.address) {
    return frames_.size() < kMostFrames ? call(from, to) : start_afresh(to, true);
  }
  jump(from, to);
}

void CallFollower::cross(const Block& from, const Block& to) {
  follow(from, to);
  if (!to.place.entries.empty()) [[unlikely]] {
    run_into_entries(to);
  }
}

void CallFollower::jump(const Block& from, const Block& to) {
  const isa::Transfer& exit = from.exit;
  Frame& top = frames_.back();
  const bool runs_on =
      to.address == from.end && (exit.conditional || exit.kind != isa::Transfer::Kind::Return);
  const bool is_computed = isa::is_branch(exit) && !exit.target && !runs_on;
  const bool is_return = is_computed && exit.kind == isa::Transfer::Kind::Return;
  if (!is_computed && !runs_on && exit.target != to.address) return start_afresh(to, true);
  if (top.role == Role::Stub || top.role == Role::UnboundStub ||
      (top.role == Role::Binder && is_computed && to.place.function != top.extent)) {
    return pass_through(from, to);
  }
  const bool is_same = to.place.function == top.extent;
  if (is_computed && !is_return && is_same) {  // a switch, or ARM's return through another register
    const bool may_return = is_arm(to) || !to.place.has_sure_extent;
    if (may_return && top.return_address == to.address) unwind(to);
    return;
  }
  if (!is_computed && is_same) return;
  // What seemed to be a signal was a call of its handler through a pointer, and had a caller.
  if (is_return && top.return_address == kNoReturn && !handlers_.empty() && !to.place.is_entry &&
      unwind(to))
    return recorder_.note_lost_track();
  if (!to.place.is_entry && !runs_on && (is_computed ? unwind(to) : jump_back(to))) return;
  // A handler returns to the code that calls sigreturn, and a new task to callers that nobody saw.
  if (is_return && top.return_address == kNoReturn) return start_afresh(to, false);
  if (is_return && is_same) return;
  if (is_return && !to.place.is_entry) return start_afresh(to, true);
  tail_call(from, to, is_computed ? to.address : identity_of(to));
}

// A loop of tail calls must not grow the stack, so a function that is running already gives way.
void CallFollower::tail_call(const Block& from, const Block& to, uint64_t function) {
  const Frame caller = frames_.back();
  CallTable::Arc& arc = function <= to.address
                            ? recorder_.arc(caller.activation.function, &from, to, function)
                            : recorder_.find_arc(caller.activation.function, &from, to, function);
  const auto is_tail = [](const Frame& frame) { return frame.link == Link::Tail; };
  if (caller.is_nested && frames_.size() > kTailCallsKept &&
      std::all_of(frames_.end() - kTailCallsKept, frames_.end(), is_tail)) {
    pop_to(frames_.size() - 1);
  }
  const uint64_t extent = function <= to.address ? to.place.function : function;
  push(arc, {{}, caller.return_address, extent, &from, &to, Link::Tail}, true);
}

void CallFollower::pass_through(const Block& from, const Block& to) {
  Frame frame = frames_.back();
  if (to.place.function == frame.extent && frame.role != Role::Binder) {
    // An entry that is not bound yet leads back into its table. ARM's `bx pc` only changes the set.
    const bool is_unbound =
        from.exit.kind == isa::Transfer::Kind::Jump && !from.exit.target && from.set == to.set;
    if (is_unbound) frames_.back().role = Role::UnboundStub;
    return;
  }
  pop_to(frames_.size() - 1);
  const CallTable::Function* const caller =
      frame.link != Link::Root ? frames_.back().activation.function : nullptr;
  frame.role = frame.role == Role::UnboundStub ? Role::Binder : Role::Plain;
  frame.extent = to.place.function;
  frame.entry = &to;
  push(recorder_.arc(caller, frame.site, to, to.address), frame, true);
}

void CallFollower::run_into_entries(const Block& block) {
  uint64_t& clock = recorder_.clock().instructions;
  for (const Entry& entry : block.place.entries) {
    clock += entry.index;
    tail_call(block, block, entry.function);
    clock -= entry.index;
  }
}

void CallFollower::start_afresh(const Block& to, bool is_lost) {
  if (is_lost) recorder_.note_lost_track();
  pop_to(base());
  // A loader's entry point has no unwind entry, and would be taken for the function before it.
  const bool is_entry = std::exchange(is_at_entry_point_, false) || to.place.is_entry;
  push(recorder_.arc(nullptr, nullptr, to, is_entry ? to.address : identity_of(to)),
       {{}, kNoReturn, to.place.function, nullptr, &to, Link::Root},
       is_entry || (!is_lost && !to.place.has_sure_extent));
}

// A direct jump leaves no call. It comes back from a cold piece, if it comes back at all.
bool CallFollower::jump_back(const Block& to) {
  for (size_t size = frames_.size() - 1; frames_[size].link == Link::Tail; --size) {
    if (frames_[size - 1].extent != to.place.function || to.place.function == 0) continue;
    pop_to(size);
    recorder_.run(frames_.back().activation);
    return true;
  }
  return false;
}

bool CallFollower::unwind(const Block& to) {
  const bool is_inside = to.place.function != 0 && !to.place.is_entry;
  for (size_t size = frames_.size(); size > 0; --size) {
    const Frame& frame = frames_[size - 1];
    const bool returns = frame.link == Link::Call && frame.return_address == to.address;
    if (!returns && (!is_inside || frame.extent != to.place.function || size == frames_.size())) {
      continue;
    }
    // The running function has jumped there before: it is a cold piece, entered from a table.
    if (!returns && frame.link == Link::Tail &&
        frame.activation.arc->caller_record == frames_.back().activation.function) {
      return false;
    }
    const size_t kept = returns ? size - 1 : size;
    // An older activation might be meant, which matters if another function lies between the two.
    const bool may_be_older = frames_[kept - 1].is_nested && kept + 1 < frames_.size() &&

                              frames_[kept].return_address != frames_.back().return_address;
    for (size_t index = kept - 1; may_be_older && index-- > 0;) {
      if (frames_[index].is_nested) continue;
      if (frames_[index].extent != frames_[kept - 1].extent) recorder_.note_lost_track();
      break;
    }
    while (!handlers_.empty() && base() >= kept) leave_handler();
    pop_to(kept);
    recorder_.run(frames_.back().activation);
    return true;
  }
  return false;
}

void CallFollower::resume(const Block& block) {
  const bool has_frame = frames_.size() != base();
  if (!has_frame || frames_.back().extent != block.place.function) start_afresh(block, has_frame);
}

}  // namespace harness::trace
