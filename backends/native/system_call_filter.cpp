#include "backends/native/system_call_filter.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/syscall.h>

#include <algorithm>
#include <array>
#include <initializer_list>

namespace harness::native {
namespace {

constexpr auto kWaits =
    std::to_array<size_t>({SYS_futex, SYS_wait4, SYS_waitid, SYS_nanosleep, SYS_clock_nanosleep});

}  // namespace

bool is_wait(size_t number) { return std::ranges::find(kWaits, number) != kWaits.end(); }

void install_system_call_filter(Tables& tables, bool with_waits) {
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
