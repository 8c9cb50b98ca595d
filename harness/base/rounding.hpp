#pragma once

#include <cmath>
#include <cstdint>

namespace harness {

/// The nearest number that a count can hold. A cast is undefined out of range, where even the
/// largest counts lie once they have been a double.
inline uint64_t nearest_count(double value) {
  if (value >= 0x1p64) return UINT64_MAX;
  return value > 0 ? static_cast<uint64_t>(std::round(value)) : 0;
}

}  // namespace harness
