#pragma once

#include <cstdint>
#include <map>
#include <vector>

#include "backends/exact/events.hpp"
#include "harness/result/edge_profile.hpp"

/// QEMU carries some of AArch64's instructions out on the host's memory, and tells no plugin of
/// their accesses. The native backend cannot work out those of a few of x86's. The cache model then
/// misses them.
namespace harness::exact {

struct UnseenAccesses {
  class Finder;

  bool by_vectors =
      false;  ///< SVE's gathers and scatters, and in old versions all its loads and stores
  bool by_copies = false;   ///< the instructions that copy or set any amount of memory
  bool by_zeroing = false;  ///< DC ZVA, outside the loops of memset
  bool by_others = false;   ///< those of x86 whose accesses the decoder does not know
};

class UnseenAccesses::Finder {
 public:
  Finder(const std::vector<CodeBlock>& code, const Limits& limits);

  /// Which of them ran in an edge profile of that code.
  [[nodiscard]] UnseenAccesses in(const EdgeProfile& profile) const;

 private:
  using Kind = bool UnseenAccesses::*;
  struct Unseen {
    uint32_t index = 0;
    uint64_t address = 0;
    Kind kind = nullptr;
  };

  void add_x86(uint32_t id, const CodeBlock& block);

  std::multimap<uint32_t, Unseen> unseen_;  // by block
};

}  // namespace harness::exact
