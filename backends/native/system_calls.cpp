// The system calls that the Tracer must see before they are made.

#include <asm/prctl.h>
#include <elf.h>
#include <fcntl.h>
#include <sched.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/xattr.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>

#include "backends/exact/ledger/linux_abi.hpp"
#include "backends/exact/ledger/program_strings.hpp"
#include "backends/native/tracer.hpp"
#include "harness/base/error.hpp"
#include "harness/base/text.hpp"
#include "harness/core/marker.h"

namespace harness::native {
namespace {

constexpr auto kWatchedCalls =
    std::to_array<int>({SYS_mmap, SYS_mprotect, SYS_pkey_mprotect, SYS_munmap, SYS_mremap,
                        SYS_rt_sigreturn, SYS_execve, SYS_execveat, SYS_clone, SYS_clone3,
                        SYS_ioctl, SYS_rseq, SYS_arch_prctl, SYS_prctl, SYS_seccomp, SYS_ptrace});

constexpr uint64_t kSystemCallSize = 2;

/// Why the program cannot be followed once it has made the call; null if it can.
const char* hindrance_in(const user_regs_struct& call) {
  constexpr uint64_t kEnableShadowStack = 0x5001;
  constexpr uint64_t kDispatchSystemCalls = 59;
  const uint64_t first = static_cast<uint32_t>(call.rdi);
  switch (static_cast<int>(call.rax)) {
    case SYS_arch_prctl:
      if (first == kEnableShadowStack) return "uses a shadow stack";
      return first == ARCH_SET_GS || first == ARCH_GET_GS ? "uses the GS register" : nullptr;
    case SYS_prctl:
      if (first == PR_SET_DUMPABLE && call.rsi == 0 && ::geteuid() != 0) {
        return "does not let its memory be read";
      }
      return first == PR_SET_SECCOMP || first == kDispatchSystemCalls ? "filters its system calls"
                                                                      : nullptr;
    case SYS_seccomp:
      return first <= 1 ? "filters its system calls" : nullptr;
    case SYS_ptrace:
      return "uses ptrace";
    default:
      return nullptr;
  }
}

/// Under a tracer such a program would not get its rights.
bool gains_rights(const Executable& program) {
  return program.privileged ||
         ::getxattr(program.path.c_str(), "security.capability", nullptr, 0) > 0;
}

/// The file that a thread means by `path`, as harness can name it.
std::string path_for(const Tracee& tracee, int folder, const std::string& path) {
  constexpr std::string_view kOwn = "/proc/self/";
  std::string whole = path;
  if (path.starts_with(kOwn)) {
    whole = tracee.proc(path.substr(kOwn.size()));
  } else if (!path.starts_with('/')) {
    whole = tracee.proc(folder == AT_FDCWD ? "cwd" : "fd/" + std::to_string(folder)) +
            (path.empty() ? "" : "/" + path);
  }
  return whole == path ? path : real_path(whole).value_or(whole);
}

/// Lays out what execve takes, in memory that the program sees at `address`.
class ExecArguments {
 public:
  explicit ExecArguments(uint64_t address) : address_(address) {}

  uint64_t add(const std::string& text) { return add({text.c_str(), text.size() + 1}, 1); }
  uint64_t add(const std::vector<std::string>& list) {
    std::vector<uint64_t> pointers;
    pointers.reserve(list.size() + 1);
    for (const std::string& text : list) pointers.push_back(add(text));
    pointers.push_back(0);
    return add({reinterpret_cast<const char*>(pointers.data()), pointers.size() * sizeof(uint64_t)},
               sizeof(uint64_t));
  }
  [[nodiscard]] const std::string& bytes() const { return bytes_; }

 private:
  uint64_t add(std::string_view bytes, size_t alignment) {
    bytes_.append(-bytes_.size() % alignment, '\0');
    bytes_ += bytes;
    return address_ + bytes_.size() - bytes.size();
  }

  uint64_t address_;
  std::string bytes_;
};

}  // namespace

std::span<const int> Tracer::watched_calls() { return kWatchedCalls; }

void Tracer::skip_exit(Thread& thread) { thread.tracee.registers().rip += BlockWriter::kExitSize; }

uint64_t Tracer::clone_flags(Thread& thread, uint64_t number) {
  uint64_t flags = thread.tracee.registers().rdi;
  if (number == SYS_clone3 && !thread.tracee.read(flags, &flags, sizeof flags)) return 0;
  if (number == SYS_clone || number == SYS_clone3) return flags;
  return number == SYS_vfork ? CLONE_VM : 0;
}

void Tracer::on_system_call(Thread& thread) {
  user_regs_struct& call = thread.tracee.registers();
  const auto number = static_cast<uint32_t>(call.rax);
  if (number == SYS_ptrace && call.rdi != PTRACE_TRACEME) return give_up_all(thread, "uses ptrace");
  if (number == SYS_ptrace) {
    // Its memory may be its parent's, after vfork, and that one can go on.
    lose(thread, "uses ptrace");
    return let_go(thread);
  }
  if (const char* const reason = hindrance_in(call)) {
    if (number == SYS_seccomp && thread.space.use_count() > 1) return give_up_all(thread, reason);
    throw CannotFollow{reason};
  }
  switch (number) {
    case SYS_rt_sigreturn:
      return leave_handler(thread);
    case SYS_execve:
    case SYS_execveat:
      return before_exec(thread);
    case SYS_clone:
    case SYS_clone3:
      if ((clone_flags(thread, number) & CLONE_UNTRACED) == 0) break;
      return give_up_all(thread, "starts a thread that may not be traced, as LeakSanitizer does");
    case SYS_ioctl:
      answer_query(thread);
      break;
    case SYS_rseq:
      // The kernel would not know a critical section in the cache, so the program must do without.
      call.rax = static_cast<uint64_t>(-ENOSYS);
      call.rip += kSystemCallSize;
      break;
    case SYS_mmap:
    case SYS_mprotect:
    case SYS_pkey_mprotect:
    case SYS_munmap:
    case SYS_mremap:
      remap(thread);
      break;
    default:
      break;
  }
  skip_exit(thread);
  thread.tracee.resume();
}

// Of the calls of 32-bit Linux, these touch nothing that the engine keeps track of.
void Tracer::on_old_system_call(Thread& thread) {
  constexpr std::array<uint32_t, 7> kHarmless = {1, 3, 4, 5, 6, 20, 252};
  const auto number = static_cast<uint32_t>(thread.tracee.registers().rax);
  if (std::find(kHarmless.begin(), kHarmless.end(), number) == kHarmless.end()) {
    throw CannotFollow{"makes a 32-bit system call"};
  }
  skip_exit(thread);
  thread.tracee.resume();
}

// A call that bears on code is made at once, so that no thread is given a translation of what was
// there before.
void Tracer::remap(Thread& thread) {
  Tracee& tracee = thread.tracee;
  AddressSpace& space = *thread.space;
  const user_regs_struct call = tracee.registers();
  const auto number = static_cast<int>(call.rax);
  std::vector<Range> ranges;
  if (number != SYS_mmap || (call.r10 & (MAP_FIXED | MAP_FIXED_NOREPLACE)) != 0) {
    ranges.emplace_back(call.rdi, call.rdi + call.rsi);
  }
  if (number == SYS_mremap && (call.r10 & MREMAP_FIXED) != 0) {
    ranges.emplace_back(call.r8, call.r8 + call.rdx);
  }
  bool bears_on_code = number != SYS_munmap && number != SYS_mremap && (call.rdx & PROT_EXEC) != 0;
  for (const auto& [start, end] : ranges) {
    if (space.has_memory_in(start, end))
      throw CannotFollow{"needs the addresses of the code cache"};
    bears_on_code = bears_on_code || space.cache().overlaps(start, end);
  }
  if (!bears_on_code) return;
  check_code(thread, ranges);

  const uint64_t mask = tracee.signal_mask();
  tracee.set_signal_mask(UINT64_MAX);
  const int64_t answer = tracee.call(space.gadget(), number,
                                     {call.rdi, call.rsi, call.rdx, call.r10, call.r8, call.r9});
  tracee.set_signal_mask(mask);
  if (number == SYS_mmap && !has_failed(answer)) {
    ranges.emplace_back(answer, static_cast<uint64_t>(answer) + call.rsi);
  }
  for (const auto& [start, end] : ranges) space.cache().drop(start, end);
  user_regs_struct& after = tracee.registers();
  after.rax = static_cast<uint64_t>(answer);
  after.r11 = after.eflags;
  after.rip += kSystemCallSize;
}

void Tracer::answer_query(Thread& thread) const {
  const user_regs_struct& call = thread.tracee.registers();
  if (static_cast<int>(call.rdi) != -1 || static_cast<uint32_t>(call.rsi) != HARNESS_QUERY) return;
  thread.books->catch_up();
  const HarnessAnswer answer =
      exact::answer_for(thread.books->counter().net_counts(), settings_.channel);
  thread.tracee.write(call.rdx, &answer, sizeof answer);
}

void Tracer::before_exec(Thread& thread) {
  Tracee& tracee = thread.tracee;
  const user_regs_struct call = tracee.registers();
  const bool is_at = static_cast<int>(call.rax) == SYS_execveat;
  const auto read = [&](auto... what) { return tracee.read(what...); };
  const std::optional<std::string> path = exact::read_string(read, is_at ? call.rsi : call.rdi);
  const auto words = exact::read_strings(read, is_at ? call.rdx : call.rsi, sizeof(uint64_t));
  std::optional<Executable> program;
  try {
    if (path && words && thread.state != Thread::State::HandingOver) {
      program =
          resolve_executable(path_for(tracee, is_at ? static_cast<int>(call.rdi) : AT_FDCWD, *path),
                             *words, PlainText::Refuse);
    }
  } catch (const Error&) {
    program.reset();  // the kernel will refuse it too
  }
  if (program) check_code(thread);
  if (program && (gains_rights(*program) || program->machine != EM_X86_64)) {
    const auto variables = exact::read_strings(read, is_at ? call.r10 : call.rdx, sizeof(uint64_t));
    if (gains_rights(*program) || !variables || !hand_over(thread, {*program, *variables})) {
      books_.ledger().uncounted_programs.add(*path);
      ++books_.ledger().uncounted_execs;
      return let_go(thread);
    }
  }
  skip_exit(thread);
  tracee.resume();
}

/// Changes the thread's call into an exec of an emulator that counts in the same ledger.
bool Tracer::hand_over(Thread& thread, exact::Handover handover) {
  Tracee& tracee = thread.tracee;
  const uint64_t gadget = thread.space->gadget();
  thread.books->catch_up();
  // The log is empty, and fills from its other end.
  const uint64_t address = thread.place.address + offsetof(Context, steps);
  const auto put = [&](const ExecArguments& arguments) {
    const std::string& bytes = arguments.bytes();
    if (bytes.size() > sizeof(Context::steps) / 2) return false;
    std::memcpy(thread.place.context->steps.data(), bytes.data(), bytes.size());
    return true;
  };
  ExecArguments arguments(address);
  arguments.add(exact::path_of(books_.ledger()));
  put(arguments);

  const uint64_t mask = tracee.signal_mask();
  tracee.set_signal_mask(UINT64_MAX);
  const int64_t file = tracee.call(gadget, SYS_open, {address, O_RDWR});
  handover.inside_function = thread.books->counter().scope().inside();
  handover.ledger_descriptor = static_cast<int>(file);
  handover.channel = settings_.channel;
  const std::optional<Launch> launch =
      file >= 0 ? settings_.emulate(handover, books_.ledger()) : std::nullopt;
  user_regs_struct call = tracee.registers();
  if (launch) {
    call.rax = SYS_execve;
    call.rdi = arguments.add(launch->path);
    call.rsi = arguments.add(launch->arguments);
    call.rdx = arguments.add(launch->environment);
  }
  const bool is_ready = launch && put(arguments);
  if (is_ready) {
    tracee.registers() = call;
    thread.state = Thread::State::HandingOver;
  } else if (file >= 0) {
    tracee.call(gadget, SYS_close, {static_cast<uint64_t>(file)});
  }
  tracee.set_signal_mask(mask);
  return is_ready;
}

}  // namespace harness::native
