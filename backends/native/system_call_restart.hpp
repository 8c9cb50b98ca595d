#pragma once

#include <chrono>
#include <optional>

#include "backends/native/tracee.hpp"

namespace harness::native {

/// Hides from one thread that it was woken in a system call. The kernel wakes a traced thread even
/// for a signal that it ignores, and some calls then fail or do only part of their work.
///
/// `progress` is any number that changes when the thread runs an instruction.
class SystemCallRestarter {
 public:
  /// SIGSTOP interrupts a call of an untraced thread too, so that is not hidden.
  void note_stop(uint64_t progress) { stopped_at_ = progress; }

  /// Restarts a call that failed because of the interruption. Returns false if the program may
  /// still see a difference.
  bool restart(Tracee& tracee, uint64_t progress);

  /// If a write was cut short, resumes the thread to write the rest, and returns true.
  bool write_the_rest(Tracee& tracee, uint64_t progress);

  /// Must be called first at each stop. Returns true if the stop belonged to such a write, and the
  /// thread has been resumed.
  bool on_stop(Tracee& tracee, int signal);

 private:
  using Clock = std::chrono::steady_clock;

  std::optional<uint64_t> stopped_at_;
  std::optional<uint64_t> restarted_at_;
  Clock::time_point first_restart_;
  std::optional<user_regs_struct> short_write_;
  bool has_entered_ = false;
};

}  // namespace harness::native
