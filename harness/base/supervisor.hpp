#pragma once

#include <sys/types.h>

#include <array>
#include <chrono>
#include <csignal>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "harness/base/file.hpp"
#include "harness/base/process.hpp"

namespace harness {

using Duration = std::chrono::nanoseconds;

/// The signals by which a user asks harness to stop.
inline constexpr std::array kInterrupts = {SIGINT, SIGTERM, SIGHUP, SIGQUIT};

/// How to start a program.
struct Launch {
  std::string path;
  std::vector<std::string> arguments;  ///< with argv[0]
  Environment environment;
  std::vector<int> cpus;           ///< pin to these; empty for any
  std::vector<int> inherited;      ///< descriptors that stay open across exec
  int fill_descriptors_below = 0;  ///< free ones under this number are opened on /dev/null
  bool fixed_addresses = false;    ///< turn address randomisation off, where that is allowed
  /// What its standard input, output and error are; -1 leaves ours.
  std::array<int, 3> standard = {-1, -1, -1};
};

/// What to do while waiting.
struct Watch {
  std::optional<Duration> timeout;
  std::optional<Duration> period;
  std::function<void(Duration elapsed)> on_period;
  int descriptor = -1;
  std::function<bool()> on_readable;  ///< returns false once `descriptor` is at its end

  /// For a program that is traced: it gets what `wait` says of each thread and process.
  std::function<void(pid_t id, int status)> on_status;
};

struct ExitStatus {
  std::optional<int> exit_status;  ///< 128 + signal if killed; absent for a process not our own
  int signal = 0;                  ///< the signal that killed it
  int interrupt = 0;               ///< the signal that asked harness to stop
  bool timed_out = false;
  bool left_running = false;  ///< it ended, and processes that it started go on
  Duration elapsed{};
  Duration user{};
  Duration system{};
  uint64_t resident_kibibytes = 0;  ///< the most that it, or a child that it waited for, ever held
};

/// Whether a timeout or an interrupt cut the wait short.
inline bool was_stopped(const ExitStatus& ending) {
  return ending.timed_out || ending.interrupt != 0;
}

/// A forked process that waits just before exec, so that counters can be attached to it.
/// It is killed if it is dropped before Supervisor::run has seen it end.
class Child {
 public:
  Child(const Child&) = delete;
  Child& operator=(const Child&) = delete;
  ~Child();

  [[nodiscard]] pid_t pid() const { return pid_; }

 private:
  friend class Supervisor;
  Child(const Launch& launch, const sigset_t& mask, bool ignore_children);
  void release();
  void check_exec() const;

  std::string path_;
  /// What was below harness before this process: a shell's `2> >(tee log)`, or the leavings of an
  /// earlier run. They are neither waited for nor ended.
  std::vector<pid_t> strangers_;
  pid_t pid_ = -1;
  Descriptor go_;
  Descriptor failure_;
};

/// Runs programs so that signals reach them and harness outlives them. While it exists, signals
/// that would end harness are passed to the program instead. After a timeout or such a signal,
/// nothing that the program started is left running. There is one at a time.
class Supervisor {
 public:
  Supervisor();
  Supervisor(const Supervisor&) = delete;
  Supervisor& operator=(const Supervisor&) = delete;
  ~Supervisor();

  [[nodiscard]] Child prepare(const Launch& launch) const;

  /// Lets the child exec and waits for its end. Throws if exec fails.
  ExitStatus run(Child& child, const Watch& watch);

  /// Waits until processes that are not ours have ended, or for a timeout or an interrupt. They
  /// are never signalled.
  ExitStatus observe(const std::vector<pid_t>& pids, const Watch& watch);

  /// The signal that asked harness to stop while no program was running, or 0.
  int pending_interrupt();

  /// Whether the user has typed Ctrl-C.
  [[nodiscard]] bool interrupted_by_key() const { return interrupted_by_key_; }

 private:
  class Waiter;
  int take_signals(pid_t forward_to);

  sigset_t original_mask_{};
  bool ignored_children_ = false;
  bool interrupted_by_key_ = false;
  Descriptor signals_;
};

/// Whether Launch::fixed_addresses takes effect here; a seccomp filter may forbid it.
bool can_fix_addresses();

/// Throws unless this process may run on every one of `cpus`.
void check_cpus(const std::vector<int>& cpus);

}  // namespace harness
