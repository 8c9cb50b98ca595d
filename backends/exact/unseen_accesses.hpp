#pragma once

#include <vector>

#include "harness/model/execution.hpp"

/// QEMU carries some of AArch64's instructions out on the host's memory, and tells no plugin of
/// their accesses. The cache model then misses those.
namespace harness::exact {

struct UnseenAccesses {
  bool by_vectors =
      false;  ///< SVE's gathers and scatters, and in old versions all its loads and stores
  bool by_copies = false;  ///< the instructions that copy or set any amount of memory
};

/// Which of them ran in `flow`.
UnseenAccesses unseen_accesses(const Flow& flow, const std::vector<CodeBlock>& code,
                               bool sees_contiguous_sve);

}  // namespace harness::exact
