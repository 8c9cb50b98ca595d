#include "backends/native/tracee.hpp"

#include <fcntl.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>

#include "harness/base/error.hpp"
#include "harness/base/file.hpp"

namespace harness::native {
namespace {

using User = user_regs_struct;
constexpr std::array kInUser = {
    &User::rax, &User::rcx, &User::rdx, &User::rbx, &User::rsp, &User::rbp, &User::rsi, &User::rdi,
    &User::r8,  &User::r9,  &User::r10, &User::r11, &User::r12, &User::r13, &User::r14, &User::r15};
constexpr std::array kArguments = {&User::rdi, &User::rsi, &User::rdx,
                                   &User::r10, &User::r8,  &User::r9};

constexpr size_t kPtraceWord = sizeof(uint64_t);

bool peek(pid_t id, uint64_t address, uint64_t& word) {
  return ::syscall(SYS_ptrace, PTRACE_PEEKTEXT, id, address, &word) == 0;
}

/// Copies through ptrace, for memory that the faster calls may not touch and for sandboxes that
/// forbid them.
bool copy_words(pid_t id, uint64_t address, char* own, size_t size, bool to_program) {
  while (size > 0) {
    const size_t skipped = address % kPtraceWord;
    const size_t part = std::min(size, kPtraceWord - skipped);
    uint64_t word = 0;
    const bool is_overwritten = to_program && part == kPtraceWord;
    if (!is_overwritten && !peek(id, address - skipped, word)) return false;
    char* const theirs = reinterpret_cast<char*>(&word) + skipped;
    std::memcpy(to_program ? theirs : own, to_program ? own : theirs, part);
    if (to_program && ::syscall(SYS_ptrace, PTRACE_POKETEXT, id, address - skipped, word) != 0) {
      return false;
    }
    address += part;
    own += part;
    size -= part;
  }
  return true;
}

}  // namespace

std::string Tracee::proc(std::string_view name) const {
  return "/proc/" + std::to_string(id_) + "/" + std::string(name);
}

std::string Tracee::path_for(int folder, const std::string& path) const {
  constexpr std::string_view kOwn = "/proc/self/";
  std::string whole = path;
  if (path.starts_with(kOwn)) {
    whole = proc(path.substr(kOwn.size()));
  } else if (!path.starts_with('/')) {
    whole = proc(folder == AT_FDCWD ? "cwd" : "fd/" + std::to_string(folder)) +
            (path.empty() ? "" : "/" + path);
  }
  return whole == path ? path : real_path(whole).value_or(whole);
}

void Tracee::request(__ptrace_request what, uintptr_t address, const void* data) const {
  if (::syscall(SYS_ptrace, what, id_, address, data) == 0) return;
  if (errno == ESRCH) throw Gone();
  throw_system_error("control the program with ptrace");
}

bool Tracee::is_stopped() const {
  siginfo_t info{};
  return ::ptrace(PTRACE_GETSIGINFO, id_, nullptr, &info) == 0 &&
         info.si_code >> 8 != PTRACE_EVENT_EXIT;
}

bool Tracee::is_asleep() const {
  const std::string facts = read_file(proc("stat")).value_or("");
  const size_t end_of_name = facts.rfind(')');
  return end_of_name != std::string::npos && facts.compare(end_of_name, 3, ") S") == 0;
}

user_regs_struct& Tracee::registers() {
  if (!has_registers_) {
    request(PTRACE_GETREGS, 0, &original_);
    registers_ = original_;
    has_registers_ = true;
  }
  return registers_;
}

Registers Tracee::general() {
  const User& user = registers();
  Registers values{.rip = user.rip};
  for (size_t index = 0; index < kInUser.size(); ++index) {
    values.general[index] = user.*kInUser[index];
  }
  return values;
}

void Tracee::set_general(const Registers& values) {
  User& user = registers();
  user.rip = values.rip;
  for (size_t index = 0; index < kInUser.size(); ++index) {
    user.*kInUser[index] = values.general[index];
  }
}

siginfo_t Tracee::signal_info() const {
  siginfo_t info{};
  request(PTRACE_GETSIGINFO, 0, &info);
  return info;
}

uint64_t Tracee::event_message() const {
  uint64_t message = 0;
  request(PTRACE_GETEVENTMSG, 0, &message);
  return message;
}

uint64_t Tracee::signal_mask() const {
  uint64_t mask = 0;
  request(PTRACE_GETSIGMASK, sizeof mask, &mask);
  return mask;
}

void Tracee::set_signal_mask(uint64_t mask) const {
  request(PTRACE_SETSIGMASK, sizeof mask, &mask);
}

bool Tracee::read_while_running(uint64_t address, void* destination, size_t size) const {
  const iovec local{destination, size};
  const iovec remote{reinterpret_cast<void*>(address), size};
  return ::process_vm_readv(id_, &local, 1, &remote, 1, 0) == static_cast<ssize_t>(size);
}

bool Tracee::read(uint64_t address, void* destination, size_t size) const {
  return read_while_running(address, destination, size) ||
         copy_words(id_, address, static_cast<char*>(destination), size, false);
}

bool Tracee::write(uint64_t address, const void* source, size_t size) const {
  const iovec local{const_cast<void*>(source), size};
  const iovec remote{reinterpret_cast<void*>(address), size};
  const ssize_t executed = ::process_vm_writev(id_, &local, 1, &remote, 1, 0);
  if (executed >= 0 || errno == EFAULT) return executed == static_cast<ssize_t>(size);
  return copy_words(id_, address, static_cast<char*>(local.iov_base), size, true);
}

bool Tracee::swap_code(uint64_t address, std::string& bytes) const {
  std::string old(bytes.size(), '\0');
  if (!read(address, old.data(), old.size()) ||
      !copy_words(id_, address, bytes.data(), bytes.size(), true)) {
    return false;
  }
  bytes = std::move(old);
  return true;
}

void Tracee::resume(__ptrace_request how, int signal) {
  if (std::exchange(has_registers_, false) &&
      std::memcmp(&registers_, &original_, sizeof registers_) != 0) {
    request(PTRACE_SETREGS, 0, &registers_);
  }
  request(how, 0, reinterpret_cast<void*>(static_cast<uintptr_t>(signal)));
}

// The end of a thread is left for the main loop. This must not wait for ever either, since a killed
// process's first thread is not reported until the main loop has reaped the others.
int Tracee::wait_for_stop() const {
  constexpr timespec kTimeout = {0, 50'000'000};
  sigset_t child;
  ::sigemptyset(&child);
  ::sigaddset(&child, SIGCHLD);
  for (;;) {
    siginfo_t info{};
    constexpr int kOptions = WEXITED | WSTOPPED | WNOHANG | WNOWAIT | __WALL;
    if (::waitid(P_PID, static_cast<id_t>(id_), &info, kOptions) != 0) throw Gone();
    if (info.si_pid != 0) {
      const int event = info.si_status >> 8;
      if (info.si_code != CLD_TRAPPED || event == PTRACE_EVENT_EXIT || event == PTRACE_EVENT_EXEC) {
        throw Gone();
      }
      return info.si_status;
    }
    if (::sigtimedwait(&child, nullptr, &kTimeout) < 0 &&
        ::access(proc("cwd").c_str(), F_OK) != 0 && errno == ENOENT) {
      throw Gone();
    }
  }
}

void Tracee::run_to_system_call() {
  bool was_told_to_stop = false;
  for (int stop = 0; stop != kSystemCallStop;) {
    resume(PTRACE_SYSCALL);
    stop = wait_for_stop();
    // A fault here would come again and again.
    if (stop != kSystemCallStop && stop != SIGSTOP && stop >> 8 == 0) {
      throw Error("the program could not make a system call for the native backend",
                  "use --backend qemu");
    }
    was_told_to_stop = was_told_to_stop || (stop != kSystemCallStop && stop % 256 != SIGTRAP);
  }
  if (was_told_to_stop) ::syscall(SYS_tkill, id_, SIGSTOP);
}

int64_t Tracee::call(uint64_t gadget, int64_t number, const std::array<uint64_t, 6>& arguments) {
  const User saved = registers();
  registers_.rip = gadget;
  registers_.rax = static_cast<uint64_t>(number);
  registers_.orig_rax = kNoSystemCall;
  for (size_t index = 0; index < arguments.size(); ++index) {
    registers_.*kArguments[index] = arguments[index];
  }
  run_to_system_call();
  run_to_system_call();
  const auto result = static_cast<int64_t>(registers().rax);
  registers_ = saved;
  registers_.orig_rax = kNoSystemCall;
  return result;
}

int64_t Tracee::call_with_signals_blocked(uint64_t gadget, int64_t number,
                                          const std::array<uint64_t, 6>& arguments) {
  const uint64_t mask = signal_mask();
  set_signal_mask(UINT64_MAX);
  const int64_t result = call(gadget, number, arguments);
  set_signal_mask(mask);
  return result;
}

}  // namespace harness::native
