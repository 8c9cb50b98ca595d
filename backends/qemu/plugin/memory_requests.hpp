#pragma once

#include <atomic>
#include <cstdint>

#include "backends/exact/shared/linux_abi.hpp"
#include "backends/exact/shared/refusals.hpp"
#include "backends/qemu/plugin/guest_memory.hpp"

namespace harness::qemu {

using exact::SystemRequest;

/// Watches what one process asks the kernel for: it notes what is refused, and what QEMU cannot do
/// as Linux would.
class MemoryRequests {
 public:
  MemoryRequests(exact::Shortage& shortage, const GuestMemory& memory, bool tracks_each_page);

  /// Ends the process if the call would make QEMU take more memory than there is to spare.
  void begin(const SystemRequest& request);
  void end(const SystemRequest& request, int64_t result);

 private:
  void check_size(uint64_t bytes, int rights, int flags);
  [[nodiscard]] bool would_move_break(uint64_t from, uint64_t to) const;
  void raise_stack_limit(uint64_t bytes);

  exact::Shortage& shortage_;
  const GuestMemory& memory_;
  exact::Refusals refusals_{shortage_, memory_.word_size()};
  uint64_t stack_size_;
  uint64_t max_reserved_ = UINT64_MAX;
  std::atomic<uint64_t> reserved_ = 0;  // by all mappings so far
};

}  // namespace harness::qemu
