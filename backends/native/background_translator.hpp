#pragma once

#include "backends/native/address_space.hpp"

namespace harness::native {

/// Translates for a running thread, from another core.
///
/// A thread whose lookup misses writes the address into its Context and retries for a while. Only
/// then does it stop, which costs some tens of microseconds. Polling for such requests is never
/// necessary, and changes nothing but the run time.
class BackgroundTranslator {
 public:
  BackgroundTranslator();

  /// Called when a thread has stopped because a translation was missing.
  void note_stop();

  /// Translates for a thread that has just been resumed, until its requests end or any thread
  /// stops.
  void poll(const Tracee& tracee, AddressSpace& space, Context& context);

 private:
  bool has_other_core_;
  unsigned polls_left_ = 0;     // how many more polls may find no request
  unsigned stops_to_skip_ = 0;  // before the next poll
  unsigned backoff_ = 0;        // the stops to skip after that poll, if it finds no request
};

}  // namespace harness::native
