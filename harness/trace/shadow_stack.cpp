#include "harness/trace/shadow_stack.hpp"

namespace harness::trace {

using Kind = Transfer::Kind;

ShadowStack::Step ShadowStack::follow(const Block& from, const Block& to) {
  const bool runs_on = to.address == from.end;
  switch (from.exit.kind) {
    case Kind::Call:
      // A call that leads to the next instruction was not taken, or only reads its own address.
      if (runs_on && !to.place.is_entry) return Step::Stayed;
      push(from, false);
      return Step::Called;
    case Kind::Return:
      return runs_on ? Step::Stayed : follow_return(to);
    case Kind::Jump:
      return from.exit.target || runs_on ? Step::Stayed : follow_jump(from, to);
    case Kind::None:
    case Kind::SystemCall:
      break;
  }
  return Step::Stayed;
}

ShadowStack::Step ShadowStack::follow_return(const Block& to) {
  if (!frames_.empty() && frames_.back().is_signal && frames_.back().return_address != to.address) {
    context_ = outside_;  // on the way to sigreturn
    return Step::Stayed;
  }
  if (unwind_to(to)) return Step::Resumed;
  // A return into the start of a function is a jump: retpolines and makecontext do that.
  return to.place.is_entry ? Step::Stayed : Step::Stranded;
}

// A computed jump is a switch (within a function), a tail call (to the start of one), or else
// longjmp, a caught exception or a return through another register.
ShadowStack::Step ShadowStack::follow_jump(const Block& from, const Block& to) {
  if (to.place.function == 0) {
    if (frames_.empty() || frames_.back().return_address != to.address) return Step::Stayed;
    resume(frames_.size() - 1);
    return Step::Resumed;
  }
  if (to.place.function == from.place.function || to.place.is_entry) return Step::Stayed;
  if (unwind_to(to)) return Step::Resumed;
  return to.follows_call ? Step::Stranded : Step::Stayed;
}

bool ShadowStack::unwind_to(const Block& to) {
  const bool inside_function = to.place.function != 0 && !to.place.is_entry;
  for (size_t index = frames_.size(); index-- > 0;) {
    const Frame& frame = frames_[index];
    if (frame.return_address == to.address ||
        (inside_function && frame.caller == to.place.function)) {
      resume(index);
      return true;
    }
  }
  return false;
}

void ShadowStack::enter_handler(const Block& interrupted, Context outside) {
  push(interrupted, true);
  context_ = outside_ = outside;
}

void ShadowStack::leave_handler() {
  for (size_t index = frames_.size(); index-- > 0;) {
    if (frames_[index].is_signal) return resume(index);
  }
}

void ShadowStack::push(const Block& caller, bool is_signal) {
  if (frames_.size() == kMostFrames) {
    frames_.erase(frames_.begin(), frames_.begin() + kMostFrames / 2);
  }
  frames_.push_back({caller.end, caller.place.function, context_, is_signal});
}

void ShadowStack::resume(size_t index) {
  context_ = frames_[index].context;
  frames_.resize(index);
}

}  // namespace harness::trace
