#pragma once

#include <bitset>
#include <cstdint>

#include "harness/trace/memory/call_stack.hpp"

namespace harness::trace {

/// What an RTOS saves on the stack of a task that it has interrupted, through another register than
/// the stack pointer. Only stores that leave no gap below the core's own frame count, since a
/// variable may lie just beyond a full stack.
class SavedRegisters {
 public:
  static constexpr uint64_t kWord = 4;
  static constexpr uint64_t kMaxBytes = 256 * kWord;  // more than all the registers of AArch64

  SavedRegisters() = default;
  SavedRegisters(CallStack& stack, uint64_t pointer) : stack_(&stack), pointer_(pointer) {}

  [[nodiscard]] bool may_hold(uint64_t address) const {
    return stack_ != nullptr && address < pointer_ && pointer_ - address <= kMaxBytes;
  }

  /// A store to an address that it may hold.
  void store(uint64_t address, uint64_t size, Site site);

 private:
  CallStack* stack_ = nullptr;
  uint64_t pointer_ = 0;
  std::bitset<kMaxBytes / kWord> written_;  // for each word, from the pointer down
  size_t words_ = 0;                        // that are written with no gap
};

}  // namespace harness::trace
