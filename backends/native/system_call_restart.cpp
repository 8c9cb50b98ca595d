// signal(7) lists the calls that fail with EINTR regardless of SA_RESTART.

#include "backends/native/system_call_restart.hpp"

#include <sys/socket.h>
#include <sys/syscall.h>

#include <cerrno>
#include <utility>

namespace harness::native {
namespace {

/// The kernel's ERESTARTNOHAND, which restarts a call unless a handler runs.
constexpr auto kRestartUnlessHandled = static_cast<uint64_t>(-514);
constexpr int kEpollWithTimespec = 441;

struct Timeout {
  std::chrono::duration<double> length = std::chrono::duration<double>::max();
  int64_t result = 0;  ///< of the call, when the timeout expires
};

/// Nothing if the timeout is not among the call's arguments, as with a socket's.
std::optional<Timeout> timeout_of(const Tracee& tracee, const user_regs_struct& call) {
  const auto timespec_at = [&](uint64_t address, int64_t result) {
    timespec time{};
    if (address == 0 || !tracee.read(address, &time, sizeof time)) return Timeout{};
    return Timeout{std::chrono::duration<double>(static_cast<double>(time.tv_sec)) +
                       std::chrono::nanoseconds(time.tv_nsec),
                   result};
  };
  switch (static_cast<int>(call.orig_rax)) {
    case SYS_epoll_wait:
    case SYS_epoll_pwait: {
      const auto milliseconds = static_cast<int>(call.r10);
      return milliseconds < 0 ? Timeout{} : Timeout{std::chrono::milliseconds(milliseconds)};
    }
    case kEpollWithTimespec:
      return timespec_at(call.r10, 0);
    case SYS_rt_sigtimedwait:
      return timespec_at(call.rdx, -EAGAIN);
    case SYS_semop:
      return Timeout{};
    case SYS_semtimedop:
      return timespec_at(call.r10, -EAGAIN);
    case SYS_io_getevents:
      return timespec_at(call.r8, 0);
    default:
      return std::nullopt;
  }
}

/// Whether the call would have waited to transfer all of its bytes, and cannot be continued.
bool may_be_short(const user_regs_struct& call) {
  const auto number = static_cast<int>(call.orig_rax);
  return number == SYS_writev || number == SYS_sendmsg || number == SYS_sendfile ||
         (number == SYS_recvfrom && (call.r10 & MSG_WAITALL) != 0 && call.rax < call.rdx) ||
         (number == SYS_recvmsg && (call.rdx & MSG_WAITALL) != 0);
}

}  // namespace

// The start of the call was not observed, so its timeout runs from the first interruption.
bool SystemCallRestarter::restart(Tracee& tracee, uint64_t progress) {
  user_regs_struct& call = tracee.registers();
  if (!is_in_system_call(call) || stopped_at_ == progress) return true;
  const auto result = static_cast<int64_t>(call.rax);
  if (result != -EINTR) return result <= 0 || !may_be_short(call);
  const bool is_first = std::exchange(restarted_at_, progress) != progress;
  if (is_first) first_restart_ = Clock::now();
  const std::optional<Timeout> timeout = timeout_of(tracee, call);
  const bool is_over = timeout && Clock::now() - first_restart_ >= timeout->length;
  call.rax = is_over ? static_cast<uint64_t>(timeout->result) : kRestartUnlessHandled;
  return timeout || is_first;
}

bool SystemCallRestarter::write_the_rest(Tracee& tracee, uint64_t progress) {
  user_regs_struct& call = tracee.registers();
  const bool is_write = call.orig_rax == SYS_write || call.orig_rax == SYS_sendto;
  if (!is_write || stopped_at_ == progress || call.rax == 0 || call.rax >= call.rdx) return false;
  short_write_ = call;
  has_entered_ = false;
  call.rsi += call.rax;
  call.rdx -= call.rax;
  call.rax = kRestartUnlessHandled;
  tracee.resume(PTRACE_SYSCALL);
  return true;
}

bool SystemCallRestarter::on_stop(Tracee& tracee, int signal) {
  if (!short_write_) return false;
  const bool is_ours = signal == kSystemCallStop;
  if (is_ours && !std::exchange(has_entered_, true)) {
    tracee.resume(PTRACE_SYSCALL);
    return true;
  }
  user_regs_struct& call = tracee.registers();
  const uint64_t more = is_ours && !has_failed(static_cast<int64_t>(call.rax)) ? call.rax : 0;
  call = *std::exchange(short_write_, std::nullopt);
  call.rax += more;
  if (is_ours) tracee.resume();
  return is_ours;
}

}  // namespace harness::native
