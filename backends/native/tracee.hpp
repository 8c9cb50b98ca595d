#pragma once

#include <sys/ptrace.h>
#include <sys/types.h>
#include <sys/user.h>

#include <array>
#include <csignal>
#include <cstdint>
#include <string>

#include "backends/native/cache/pc_map.hpp"

namespace harness::native {

inline constexpr uint64_t kPage = 4096;

/// A thread that is stopped under ptrace. Its registers are read once and written back as it
/// resumes.
class Tracee {
 public:
  /// Thrown when the thread has been killed meanwhile. Its end is yet to be reported.
  struct Gone {};

  explicit Tracee(pid_t id) : id_(id) {}

  [[nodiscard]] pid_t id() const { return id_; }

  /// The path of one of its files in /proc.
  [[nodiscard]] std::string proc(std::string_view name) const;

  /// A path by which harness can open the file that the thread names by `folder` and `path`.
  [[nodiscard]] std::string path_for(int folder, const std::string& path) const;

  /// False once it has been killed.
  [[nodiscard]] bool is_stopped() const;

  /// Whether it is waiting in a system call. It need not be stopped.
  [[nodiscard]] bool is_asleep() const;

  user_regs_struct& registers();

  /// For a thread that has ended, takes the registers with which it was last resumed as its present
  /// ones. Returns false if they were not read then.
  bool assume_last_registers() { return has_registers_ = registers_.rip != 0; }
  [[nodiscard]] Registers general();
  void set_general(const Registers& values);

  [[nodiscard]] siginfo_t signal_info() const;
  [[nodiscard]] uint64_t event_message() const;
  [[nodiscard]] uint64_t signal_mask() const;
  void set_signal_mask(uint64_t mask) const;

  /// Both return whether they succeeded. Code can be read even if it is execute-only.
  bool read(uint64_t address, void* destination, size_t size) const;
  bool write(uint64_t address, const void* source, size_t size) const;

  /// Works while it runs, but only on memory that it may read itself, and not in every sandbox.
  bool read_while_running(uint64_t address, void* destination, size_t size) const;

  /// Exchanges whole words with those at `address`, even where the program may not write.
  bool swap_code(uint64_t address, std::string& bytes) const;

  void resume(__ptrace_request how = PTRACE_CONT, int signal = 0);

  /// Lets it run to the next start or end of a system call. Signals must be blocked.
  void run_to_system_call();

  /// Injects a system call through the instruction at `gadget`, and returns its result. The
  /// thread's registers are preserved. Signals must be blocked.
  int64_t call(uint64_t gadget, int64_t number, const std::array<uint64_t, 6>& arguments);

  /// The same, with its signals blocked meanwhile.
  int64_t call_with_signals_blocked(uint64_t gadget, int64_t number,
                                    const std::array<uint64_t, 6>& arguments);

 private:
  void request(__ptrace_request what, uintptr_t address, const void* data) const;
  [[nodiscard]] int wait_for_stop() const;

  pid_t id_;
  bool has_registers_ = false;
  user_regs_struct registers_{};
  user_regs_struct original_{};
};

/// Whether the result of a system call is an error.
inline bool has_failed(int64_t result) { return result < 0 && result > -4096; }

/// Whether the thread stopped as it left a system call.
inline bool is_in_system_call(const user_regs_struct& registers) {
  return static_cast<int64_t>(registers.orig_rax) >= 0;
}

/// The signal with which it stops for PTRACE_SYSCALL.
inline constexpr int kSystemCallStop = SIGTRAP | 0x80;

/// The value of `orig_rax` that keeps the kernel from restarting a system call.
inline constexpr uint64_t kNoSystemCall = UINT64_MAX;

}  // namespace harness::native
