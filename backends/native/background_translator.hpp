#pragma once

#include "backends/native/address_space.hpp"

namespace harness::native {

/// Translates for a running thread, from another core.
///
/// A thread that finds no translation notes the address in its Context and looks again, for as long
/// as it has patience. Only then does it stop, which costs some tens of microseconds. So listening
/// is never needed, and changes nothing but the time.
class BackgroundTranslator {
 public:
  BackgroundTranslator();

  /// A thread has stopped for want of a translation.
  void note_stop();

  /// Serves a thread that has just been resumed, until it has what it needs or any thread stops.
  void poll(const Tracee& tracee, AddressSpace& space, Context& context);

 private:
  bool has_other_core_;
  unsigned polls_left_ = 0;     // how often it may yet listen and hear nothing
  unsigned stops_to_skip_ = 0;  // the stops for a translation to let pass before it tries again
  unsigned backoff_ = 0;        // and after that try, if it is in vain
};

}  // namespace harness::native
