#pragma once

#include <cstdint>

namespace harness::trace {

/// The smallest request that no machine of a width could grant. Programs make such requests to test
/// what they do on failure, so a refusal does not mean that memory ran out.
constexpr uint64_t impossible_size(uint64_t word_bytes, bool is_firmware) {
  constexpr uint64_t kSlack = 1U << 20U;  // as in SIZE_MAX / 2 - 4096
  const unsigned bits = word_bytes == sizeof(uint64_t) ? 46 : is_firmware ? 30 : 31;
  return (uint64_t{1} << bits) - kSlack;
}

}  // namespace harness::trace
