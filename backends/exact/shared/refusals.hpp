#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>

#include "backends/exact/shared/linux_abi.hpp"
#include "backends/exact/shared/shortage.hpp"

namespace harness::exact {

/// Notes the memory that one process asks the kernel for and does not get.
class Refusals {
 public:
  Refusals(Shortage& shortage, size_t word_size);

  /// After any system call but brk.
  void end(const SystemRequest& request, int64_t result);

  /// After brk. `is_emulators` says that Linux itself would have granted it.
  void end_break(uint64_t wanted, uint64_t now, bool is_emulators = false);

 private:
  void refuse_for_now(std::atomic<int64_t>& count);

  Shortage& shortage_;
  uint64_t impossible_;
  std::atomic<std::atomic<int64_t>*> forgivable_ = nullptr;  // the count of the last refusal
};

}  // namespace harness::exact
