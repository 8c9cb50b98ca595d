#include "harness/trace/shadow_stack.hpp"

#include <algorithm>

namespace harness::trace {

using Kind = isa::Transfer::Kind;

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
  // A handler that was only called, or reached by a tail call, returns to one of these two.
  const auto returns_to = [&](size_t below) {
    return frames_.size() > below &&
           frames_[frames_.size() - 1 - below].return_address == to.address;
  };
  if (!frames_.empty() && frames_.back().is_signal && !returns_to(0) && !returns_to(1)) {
    context_ = outside_;  // on the way to sigreturn
    return Step::Stayed;
  }
  // A return into the start of a function is a jump: retpolines and makecontext do that.
  return unwind_to(to).value_or(to.place.is_entry ? Step::Stayed : Step::Stranded);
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
  return unwind_to(to).value_or(to.follows_call ? Step::Stranded : Step::Stayed);
}

std::optional<ShadowStack::Step> ShadowStack::unwind_to(const Block& to) {
  const bool inside_function = to.place.function != 0 && !to.place.is_entry;
  for (size_t index = frames_.size(); index-- > 0;) {
    const Frame& frame = frames_[index];
    const bool returns = frame.return_address == to.address;
    if (!returns && (!inside_function || frame.caller != to.place.function)) continue;
    const bool is_plain_return =
        returns && (index + 1 == frames_.size() || frames_.back().is_signal);
    resume(index);
    // Of several activations of one function, any might have caught the exception.
    const auto is_rival = [&](const Frame& older) {
      return older.caller == to.place.function && older.context != context_;
    };
    return is_plain_return || std::none_of(frames_.begin(), frames_.end(), is_rival)
               ? Step::Resumed
               : Step::Stranded;
  }
  return std::nullopt;
}

void ShadowStack::enter_handler(const Block& interrupted, Context outside) {
  push(interrupted, true);
  handlers_.push_back(frames_.size() - 1);
  context_ = outside_ = outside;
}

void ShadowStack::leave_handler() {
  if (!handlers_.empty()) resume(handlers_.back());
}

void ShadowStack::push(const Block& caller, bool is_signal) {
  if (frames_.size() == kMostFrames) {
    frames_.erase(frames_.begin(), frames_.begin() + kMostFrames / 2);
    handlers_.clear();
  }
  frames_.push_back({caller.end, caller.place.function, context_, is_signal});
}

void ShadowStack::resume(size_t index) {
  context_ = frames_[index].context;
  frames_.resize(index);
  while (!handlers_.empty() && handlers_.back() >= index) handlers_.pop_back();
}

}  // namespace harness::trace
