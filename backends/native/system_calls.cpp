// The system calls that the Tracer must see before they are made.

#include <asm/prctl.h>
#include <fcntl.h>
#include <linux/userfaultfd.h>
#include <sched.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <initializer_list>

#include "backends/exact/shared/linux_abi.hpp"
#include "backends/exact/shared/program_strings.hpp"
#include "backends/native/tracer.hpp"
#include "harness/base/text.hpp"
#include "harness/core/marker.h"
#include "harness/trace/impossible_size.hpp"

namespace harness::native {
namespace {

constexpr uint64_t kSystemCallSize = 2;

/// Why the program cannot be traced once it has made the call; null if it can.
const char* reason_to_detach(const user_regs_struct& call) {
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
    case SYS_ioctl:
      // harness would wait for a page of code, while the thread that supplies it waits for harness.
      return static_cast<uint32_t>(call.rsi) == UFFDIO_REGISTER
                 ? "handles its own page faults with userfaultfd"
                 : nullptr;
    default:
      return nullptr;
  }
}

/// Through that file even read-only code can be written.
bool opens_memory_to_write(const Tracee& tracee, const user_regs_struct& call) {
  const bool is_at = static_cast<int>(call.rax) == SYS_openat;
  if (((is_at ? call.rdx : call.rsi) & O_ACCMODE) == O_RDONLY) return false;
  const auto read = [&](auto... what) { return tracee.read(what...); };
  const std::string path = exact::read_string(read, is_at ? call.rsi : call.rdi).value_or("");
  return file_name(path) == "mem" &&
         tracee.path_for(is_at ? static_cast<int>(call.rdi) : AT_FDCWD, path).starts_with("/proc/");
}

/// The address ranges that a call of mmap, mprotect and the like requires or affects.
std::vector<std::pair<uint64_t, uint64_t>> ranges_named_by(const user_regs_struct& call) {
  const auto number = static_cast<int>(call.rax);
  std::vector<std::pair<uint64_t, uint64_t>> ranges;
  if (number != SYS_mmap || (call.r10 & (MAP_FIXED | MAP_FIXED_NOREPLACE)) != 0) {
    ranges.emplace_back(call.rdi, call.rdi + call.rsi);
  }
  if (number == SYS_mremap && (call.r10 & MREMAP_FIXED) != 0) {
    ranges.emplace_back(call.r8, call.r8 + call.rdx);
  }
  return ranges;
}

/// Whether the call is a large anonymous mapping, such as malloc tries before it fails. Seeing the
/// result takes another stop, so small ones are left out.
bool asks_for_heap(const user_regs_struct& call) {
  constexpr uint64_t kMinBytes = 128U << 10U;
  return static_cast<int>(call.rax) == SYS_mmap && call.rsi >= kMinBytes &&
         call.rsi < trace::impossible_size(sizeof call.rsi, false) &&
         (call.rdx & PROT_WRITE) != 0 &&
         (call.r10 & (MAP_ANONYMOUS | MAP_HUGETLB)) == MAP_ANONYMOUS;
}

constexpr auto kWaits =
    std::to_array<size_t>({SYS_futex, SYS_wait4, SYS_waitid, SYS_nanosleep, SYS_clock_nanosleep});

}  // namespace

void Tracer::skip_exit(Thread& thread) { thread.tracee.registers().rip += BlockWriter::kExitSize; }

uint64_t Tracer::clone_flags(Thread& thread, uint64_t number) {
  uint64_t flags = thread.tracee.registers().rdi;
  if (number == SYS_clone3 && !thread.tracee.read(flags, &flags, sizeof flags)) return 0;
  if (number == SYS_clone || number == SYS_clone3) return flags;
  return number == SYS_vfork ? CLONE_VM | CLONE_VFORK : 0;
}

void Tracer::on_system_call(Thread& thread) {
  user_regs_struct& call = thread.tracee.registers();
  const auto number = static_cast<uint32_t>(call.rax);
  if (number == SYS_ptrace) {
    const CannotTrace cause{"uses ptrace", "only a PMU can count it, with --backend perf"};
    if (call.rdi != PTRACE_TRACEME) return give_up_all(thread, cause);
    // After vfork it shares its parent's memory, and the parent can still be traced.
    report_loss(thread, cause);
    return detach(thread);
  }
  if (const char* const reason = reason_to_detach(call)) {
    if (number == SYS_seccomp && thread.space.use_count() > 1) return give_up_all(thread, {reason});
    throw CannotTrace{reason};
  }
  const bool needs_result = thread.memory && thread.memory->begin_system_call(thread.tracee);
  switch (number) {
    case SYS_rt_sigreturn:
      return leave_handler(thread);
    case SYS_execve:
    case SYS_execveat:
      return before_exec(thread);
    case SYS_clone:
    case SYS_clone3:
      if ((clone_flags(thread, number) & CLONE_UNTRACED) == 0) break;
      return give_up_all(thread,
                         {"starts a thread with CLONE_UNTRACED",
                          "if that is LeakSanitizer's, give --env LSAN_OPTIONS=detect_leaks=0"});
    case SYS_open:
    case SYS_openat:
      if (!opens_memory_to_write(thread.tracee, call)) break;
      return give_up_all(thread, {"writes to memory through /proc"});
    case SYS_epoll_create:
    case SYS_epoll_create1:
    case SYS_rt_sigtimedwait:
      thread.space->note_unrestartable_waits();
      break;
    case SYS_arch_prctl:
      if (static_cast<uint32_t>(call.rdi) == ARCH_SET_FS) thread.place.context->fs_base = call.rsi;
      break;
    case SYS_mlockall:
      add_warning(
          thread,
          "calls mlockall, which also locks the code cache and may fail because of its size");
      break;
    case SYS_ioctl:
      answer_query(thread);
      break;
    case SYS_rseq:
      // The kernel would not recognise a critical section in the cache, so rseq is made to fail.
      call.rax = static_cast<uint64_t>(-ENOSYS);
      call.rip += kSystemCallSize;
      break;
    case SYS_mmap:
    case SYS_mprotect:
    case SYS_pkey_mprotect:
    case SYS_munmap:
    case SYS_mremap:
    case SYS_madvise: {
      std::vector<Range> ranges = ranges_named_by(call);
      const auto is_taken = [&](const Range& range) {
        return thread.space->has_memory_in(range.first, range.second);
      };
      if (std::ranges::any_of(ranges, is_taken)) return release_cache_addresses(thread);
      remap(thread, std::move(ranges), needs_result);
      break;
    }
    default:
      if (needs_result) remap(thread, {}, true);
      if (is_among(number, kWaits)) thread.recorder->flush(ThreadRecorder::Stop::BeforeWait);
  }
  skip_exit(thread);
  thread.tracee.resume();
}

// These 32-bit system calls affect nothing that the engine keeps track of.
void Tracer::on_int80(Thread& thread) {
  constexpr std::array<uint32_t, 7> kHarmless = {1, 3, 4, 5, 6, 20, 252};
  const auto number = static_cast<uint32_t>(thread.tracee.registers().rax);
  if (std::find(kHarmless.begin(), kHarmless.end(), number) == kHarmless.end()) {
    throw CannotTrace{"makes a 32-bit system call"};
  }
  skip_exit(thread);
  thread.tracee.resume();
}

// A call that affects code is made before any other event is handled, so that no thread is given a
// translation of the old code.
void Tracer::remap(Thread& thread, std::vector<Range> ranges, bool needs_result) {
  Tracee& tracee = thread.tracee;
  AddressSpace& space = *thread.space;
  const user_regs_struct call = tracee.registers();
  const auto number = static_cast<int>(call.rax);
  const bool sets_protection =
      number == SYS_mmap || number == SYS_mprotect || number == SYS_pkey_mprotect;
  const bool has_translations = std::ranges::any_of(ranges, [&](const Range& range) {
    return space.cache().overlaps(range.first, range.second);
  });
  if (!has_translations && !(sets_protection && (call.rdx & PROT_EXEC) != 0) &&
      !asks_for_heap(call) && !needs_result)
    return;
  check_code(thread, ranges);

  const int64_t result = tracee.call_with_signals_blocked(
      space.gadget(), number, {call.rdi, call.rsi, call.rdx, call.r10, call.r8, call.r9});
  if (number == SYS_mmap && !has_failed(result)) {
    ranges.emplace_back(result, static_cast<uint64_t>(result) + call.rsi);
  }
  if (needs_result) {
    const uint64_t address = space.cache().pc_map_entry(call.rip).value_or(PcMapEntry{}).address;
    thread.memory->end_system_call(tracee, call, address, result);
  } else if (result == -ENOMEM && asks_for_heap(call)) {
    ++recorder_.shared.shortage.refused_maps;
  }
  for (const auto& [start, end] : ranges) space.cache().drop(start, end);
  if (has_translations) interrupt_other_threads(thread);
  user_regs_struct& after = tracee.registers();
  after.rax = static_cast<uint64_t>(result);
  after.r11 = after.eflags;
  after.rip += kSystemCallSize;
}

// A thread exits dropped code at its next taken branch, but before that it may fall through into
// code that has changed.
void Tracer::interrupt_other_threads(const Thread& thread) {
  for (auto& [id, other] : threads_) {
    if (&other == &thread || other.space != thread.space || other.has_app_state) continue;
    other.is_stale = true;
    if (!other.tracee.is_asleep()) ::ptrace(PTRACE_INTERRUPT, id, nullptr, nullptr);
  }
}

void Tracer::answer_query(Thread& thread) const {
  const user_regs_struct& call = thread.tracee.registers();
  if (static_cast<int>(call.rdi) != -1 || static_cast<uint32_t>(call.rsi) != HARNESS_QUERY) return;
  thread.recorder->flush();
  const HarnessAnswer answer =
      exact::answer_for(thread.recorder->counter().net_counts(), settings_.channel);
  thread.tracee.write(call.rdx, &answer, sizeof answer);
}

void Tracer::watch_memory_calls(Tables& tables) {
  for (const size_t number : MemoryRecorder::system_calls()) {
    tables.filter_of[number] = tables.filter_of[SYS_mmap];
  }
}

/// Fills in new tables so that threads stop at the system calls that the Tracer must see.
/// `with_waits` adds those in which a thread sleeps or waits for another.
void Tracer::install_filter(Tables& tables, bool with_waits) {
  enum Filter : uint8_t { Never, Always, OpensToWrite, DiscardsPages };
  tables.filters[Always].fill(1);
  for (const size_t number : std::initializer_list<size_t>{
           SYS_mmap,     SYS_mprotect,     SYS_pkey_mprotect, SYS_munmap,
           SYS_mremap,   SYS_mlockall,     SYS_rt_sigreturn,  SYS_execve,
           SYS_execveat, SYS_clone,        SYS_clone3,        SYS_open,
           SYS_ioctl,    SYS_epoll_create, SYS_epoll_create1, SYS_rt_sigtimedwait,
           SYS_rseq,     SYS_arch_prctl,   SYS_prctl,         SYS_seccomp,
           SYS_ptrace}) {
    tables.filter_of[number] = Always;
  }

  for (const size_t number : kWaits) tables.filter_of[number] = with_waits ? Always : Never;

  tables.filter_of[SYS_openat] = OpensToWrite;
  for (size_t flags = 0; flags < tables.filters[OpensToWrite].size(); ++flags) {
    tables.filters[OpensToWrite][flags] = flags & O_ACCMODE;
  }

  tables.filter_of[SYS_madvise] = DiscardsPages;
  for (const size_t advice : std::initializer_list<size_t>{MADV_DONTNEED, MADV_FREE, MADV_REMOVE}) {
    tables.filters[DiscardsPages][advice] = 1;
  }
}

}  // namespace harness::native
