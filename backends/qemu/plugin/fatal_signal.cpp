// No plugin API tells of a fatal signal, and a parent need not ask how its child ended. But QEMU
// ends itself with the C library's kill(), which it does not use for the program's own calls. So we
// take that function's entry in QEMU's global offset table. QEMU is linked with -z relro -z now, so
// the entry is filled in by now, and lies in the segment that is read-only after relocation.

#include "backends/qemu/plugin/fatal_signal.hpp"

#include <link.h>
#include <sys/mman.h>
#include <unistd.h>

#include <csignal>
#include <cstdint>
#include <span>

namespace harness::qemu {
namespace {

void (*notify_of_signal)(int) = nullptr;

int notifying_kill(pid_t process, int signal) noexcept {
  if (process == ::getpid()) notify_of_signal(signal);
  return ::kill(process, signal);
}

int redirect_kill(dl_phdr_info* emulator, size_t /*size*/, void* /*data*/) {
  const auto page = static_cast<uintptr_t>(::getpagesize());
  for (const ElfW(Phdr) & segment : std::span(emulator->dlpi_phdr, emulator->dlpi_phnum)) {
    if (segment.p_type != PT_GNU_RELRO) continue;
    const uintptr_t start = emulator->dlpi_addr + segment.p_vaddr;
    const uintptr_t end = start + segment.p_memsz;
    // The table comes last in the segment, so a search from the end touches few pages.
    for (uintptr_t address = end / sizeof end * sizeof end; address > start;) {
      address -= sizeof address;
      auto* const entry = reinterpret_cast<decltype(&::kill)*>(address);
      if (*entry != &::kill) continue;
      void* const its_page = reinterpret_cast<void*>(address / page * page);
      if (::mprotect(its_page, page, PROT_READ | PROT_WRITE) != 0) break;
      *entry = notifying_kill;
      // The loader protects only the pages that the segment fills to their end.
      if (address / page < end / page) ::mprotect(its_page, page, PROT_READ);
      break;
    }
  }
  return 1;  // the executable is the first object
}

}  // namespace

void on_fatal_signal(void (*notify)(int signal)) {
  notify_of_signal = notify;
  ::dl_iterate_phdr(redirect_kill, nullptr);
}

void pass_fatal_signals_to_qemu() {
  struct sigaction qemus{};
  ::sigaction(SIGSEGV, nullptr, &qemus);
  for (const int signal : {SIGHUP, SIGINT, SIGTERM, SIGPIPE, SIGALRM, SIGUSR1, SIGUSR2, SIGSYS,
                           SIGXCPU, SIGXFSZ, SIGVTALRM, SIGPROF}) {
    struct sigaction present{};
    ::sigaction(signal, nullptr, &present);
    if (present.sa_handler == SIG_DFL) ::sigaction(signal, &qemus, nullptr);
  }
}

}  // namespace harness::qemu
