#pragma once

#include <sys/types.h>

#include <array>
#include <atomic>
#include <csignal>
#include <vector>

namespace harness::exact {

/// The signals that processes of a run have crashed with, in memory that they share. All zero bytes
/// are none.
class Crashes {
 public:
  /// The process has died of the signal. One that ends a process on purpose is no crash.
  void note(pid_t process, int signal) {
    for (size_t index = 0; index < kSignals.size(); ++index) {
      pid_t none = 0;
      if (kSignals[index] == signal) first_[index].compare_exchange_strong(none, process);
    }
  }

  /// Leaves out the crash of `program`, which its exit status tells.
  [[nodiscard]] std::vector<int> of_children(pid_t program) const {
    std::vector<int> signals;
    for (size_t index = 0; index < kSignals.size(); ++index) {
      if (first_[index] != 0 && first_[index] != program) signals.push_back(kSignals[index]);
    }
    return signals;
  }

 private:
  static constexpr std::array kSignals = {SIGSEGV, SIGBUS,  SIGILL, SIGFPE,
                                          SIGABRT, SIGTRAP, SIGSYS};
  std::array<std::atomic<pid_t>, kSignals.size()> first_;  // to die of each
};

}  // namespace harness::exact
