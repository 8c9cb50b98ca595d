#include "backends/qemu/plugin/memory_requests.hpp"

#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>

#include "backends/qemu/common/emulation.hpp"

// The flags of mmap and the numbers of limits are the same on all our targets and hosts.
namespace harness::qemu {

using exact::SystemCall;

namespace {

/// Whether the kernel would give this process that much more memory.
bool is_granted(uint64_t bytes, int rights, int flags) {
  if (bytes > SIZE_MAX) return false;
  const auto size = static_cast<size_t>(bytes);
  void* const trial = ::mmap(nullptr, size, rights, MAP_PRIVATE | MAP_ANONYMOUS | flags, -1, 0);
  return trial != MAP_FAILED && ::munmap(trial, size) == 0;
}

}  // namespace

MemoryRequests::MemoryRequests(exact::Shortage& shortage, const GuestMemory& memory,
                               bool tracks_each_page)
    : shortage_(shortage), memory_(memory), stack_size_(emulated_stack_size()) {
  constexpr uint64_t kBytesPerByteOfRecords = 4096 / 24;  // measured with QEMU 7.2
  if (tracks_each_page && memory.address(UINT64_MAX) == UINT64_MAX) {
    max_reserved_ = 2 * spare_memory() * kBytesPerByteOfRecords;
  }
  rlimit limit{};
  if (::getrlimit(RLIMIT_STACK, &limit) == 0 && limit.rlim_cur > stack_size_) {
    shortage_.short_stack = stack_size_;
  }
}

void MemoryRequests::begin(const SystemRequest& request) {
  const auto& [first, second, third, fourth] = request.arguments;
  if (request.call == SystemCall::Map) {
    // A fixed mapping lies in what was reserved before, as a rule, and is not added to it.
    if ((fourth & MAP_FIXED) != 0 && second <= reserved_) return;
    check_size(second, static_cast<int>(third), static_cast<int>(fourth));
  } else if (request.call == SystemCall::Remap && third > second) {
    check_size(third, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS);
  } else if (request.call == SystemCall::SetLimit && first == RLIMIT_STACK) {
    const uint64_t bytes = memory_.word(second).value_or(0);
    raise_stack_limit(bytes == memory_.address(UINT64_MAX) ? UINT64_MAX : bytes);
  } else if (request.call == SystemCall::ChangeLimit && first == 0 && second == RLIMIT_STACK) {
    // It has 64 bits on every target.
    const uint64_t high = memory_.literal(third + sizeof(uint32_t)).value_or(0);
    raise_stack_limit(high << 32U | memory_.literal(third).value_or(0));
  }
}

void MemoryRequests::end(const SystemRequest& request, int64_t result) {
  const auto& [first, second, third, fourth] = request.arguments;
  const uint64_t address = memory_.address(static_cast<uint64_t>(result));
  if (request.call == SystemCall::Break) {
    refusals_.end_break(first, address, address < first && would_move_break(address, first));
  } else {
    refusals_.end(request, result);
  }
  if (request.call == SystemCall::Map && !exact::is_error(result) && (fourth & MAP_FIXED) == 0) {
    reserved_ += second;
  }
}

// QEMU puts its next mapping a few megabytes above the break. Linux leaves all room up to the
// libraries, which in a 32-bit process lie below 3 GiB.
bool MemoryRequests::would_move_break(uint64_t from, uint64_t to) const {
  constexpr uint64_t kLibraries = 0xb000'0000;
  if (memory_.word_size() == sizeof(uint32_t) && to > kLibraries) return false;
  return is_granted(to - from, PROT_WRITE, 0);
}

// QEMU gives a 64-bit program new addresses for each mapping, and never frees its records of them.
void MemoryRequests::check_size(uint64_t bytes, int rights, int flags) {
  if (bytes <= max_reserved_ - std::min<uint64_t>(reserved_, max_reserved_)) return;
  // What the kernel refuses costs nothing. It does not charge for a shared file.
  const bool is_charged = (flags & (MAP_ANONYMOUS | MAP_PRIVATE)) != 0;
  if (!is_granted(bytes, is_charged ? rights & PROT_WRITE : PROT_NONE, flags & MAP_NORESERVE))
    return;
  shortage_.huge_mapping = reserved_ + bytes;
  ::_exit(EXIT_FAILURE);
}

// QEMU ignores the call. Made here, it holds at least for a program that this one starts.
void MemoryRequests::raise_stack_limit(uint64_t bytes) {
  rlimit limit{};
  if (::getrlimit(RLIMIT_STACK, &limit) != 0 || bytes <= limit.rlim_cur) return;
  limit.rlim_cur = static_cast<rlim_t>(bytes);
  if (::setrlimit(RLIMIT_STACK, &limit) == 0) shortage_.short_stack = stack_size_;
}

}  // namespace harness::qemu
