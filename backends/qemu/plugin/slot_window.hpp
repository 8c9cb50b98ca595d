#pragma once

#include <sys/mman.h>
#include <unistd.h>

#include <array>
#include <cstddef>

#include "backends/exact/shared/shared_counters.hpp"

namespace harness::qemu {

/// A second mapping of one slot of the shared counters, at an address that is known when the plugin
/// is linked. StaticStorage has the reason. The child of a fork maps its own slot there.
class SlotWindow {
 public:
  using Slot = exact::SharedCounters::Slot;
  static constexpr size_t kPage = 4096;
  static_assert(kPage % sizeof(Slot) == 0);

  /// It can show the slots whose index is a multiple of this.
  static constexpr uint32_t kStride = kPage / sizeof(Slot);

  /// False where pages have another size, or the kernel refuses.
  bool show(Slot& slot) {
    std::byte* const page = reinterpret_cast<std::byte*>(&slot) - kOffset;
    return ::getpagesize() == kPage &&
           ::mremap(page, 0, pages_.size(), MREMAP_MAYMOVE | MREMAP_FIXED, pages_.data()) !=
               MAP_FAILED;
  }

  [[nodiscard]] trace::ThreadCounts& counts() {
    return reinterpret_cast<Slot*>(&pages_[kOffset])->counts;
  }

 private:
  static constexpr size_t kOffset = offsetof(exact::SharedCounters, slots) % kPage;

  alignas(kPage) std::array<std::byte, 2 * kPage> pages_;
};

}  // namespace harness::qemu
