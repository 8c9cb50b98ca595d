#include "backends/qemu/common/memory_limits.hpp"

#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>

namespace harness::qemu {

uint64_t spare_memory() {
  // A 32-bit process has little address space, whatever memory the machine has.
  uint64_t whole = uint64_t{1} << (sizeof(void*) == sizeof(uint64_t) ? 32U : 30U);
  whole = std::min(whole, static_cast<uint64_t>(::sysconf(_SC_PHYS_PAGES)) *
                              static_cast<uint64_t>(::sysconf(_SC_PAGESIZE)));
  for (const auto resource : {RLIMIT_AS, RLIMIT_DATA}) {
    rlimit limit{};
    if (::getrlimit(resource, &limit) == 0) whole = std::min<uint64_t>(whole, limit.rlim_cur);
  }
  return whole / 4;
}

uint64_t emulated_stack_size() {
  constexpr uint64_t kMebibyte = 1U << 20U;
  rlimit limit{};
  const bool is_limited = ::getrlimit(RLIMIT_STACK, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY;
  return is_limited ? limit.rlim_cur : spare_memory() / kMebibyte * kMebibyte;
}

}  // namespace harness::qemu
