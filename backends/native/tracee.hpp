#pragma once

#include <sys/ptrace.h>
#include <sys/types.h>
#include <sys/user.h>

#include <array>
#include <csignal>
#include <cstdint>
#include <string>

#include "backends/native/cache/point.hpp"

namespace harness::native {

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

  /// False once it has been killed.
  [[nodiscard]] bool is_stopped() const;

  user_regs_struct& registers();
  [[nodiscard]] Registers general();
  void set_general(const Registers& values);

  [[nodiscard]] siginfo_t signal_info() const;
  [[nodiscard]] uint64_t event_message() const;
  [[nodiscard]] uint64_t signal_mask() const;
  void set_signal_mask(uint64_t mask) const;

  /// Each says whether it could. Code may be read even where the program may only execute it.
  bool read(uint64_t address, void* destination, size_t size) const;
  bool write(uint64_t address, const void* source, size_t size) const;

  /// Exchanges whole words with those at `address`, even where the program may not write.
  bool swap_code(uint64_t address, std::string& bytes) const;

  void resume(__ptrace_request how = PTRACE_CONT, int signal = 0);

  /// Lets it run to the next start or end of a system call. Signals must be blocked.
  void run_to_system_call();

  /// Has it make a system call with the instruction at `gadget`, and returns the kernel's answer.
  /// Its registers stay as they were. Signals must be blocked.
  int64_t call(uint64_t gadget, int64_t number, const std::array<uint64_t, 6>& arguments);

 private:
  void request(__ptrace_request what, uintptr_t address, const void* data) const;
  [[nodiscard]] int wait_for_stop() const;

  pid_t id_;
  bool has_registers_ = false;
  user_regs_struct registers_{};
  user_regs_struct original_{};
};

/// Whether the answer of a system call is an error.
inline bool has_failed(int64_t answer) { return answer < 0 && answer > -4096; }

/// The value of `orig_rax` that keeps the kernel from restarting a system call.
inline constexpr uint64_t kNoSystemCall = UINT64_MAX;

}  // namespace harness::native
