#pragma once

#include <cstdint>
#include <span>
#include <string_view>

namespace harness::isa {

/// Up to four bytes as a little-endian number.
inline uint32_t little_endian(std::span<const uint8_t> bytes) {
  const auto at = [&](size_t index) { return uint32_t{bytes[index]} << 8 * index; };
  if (bytes.size() == 4) return at(0) | at(1) | at(2) | at(3);
  if (bytes.size() == 2) return at(0) | at(1);
  uint32_t value = 0;
  for (size_t index = bytes.size(); index-- > 0;) value = value << 8U | bytes[index];
  return value;
}

inline std::span<const uint8_t> as_bytes(std::string_view text) {
  return {reinterpret_cast<const uint8_t*>(text.data()), text.size()};
}

/// Bits `high` down to `low`, as manuals write them.
constexpr uint32_t field(uint64_t word, unsigned high, unsigned low) {
  return static_cast<uint32_t>(word >> low) & ((2U << (high - low)) - 1);
}

constexpr uint32_t bit(uint32_t word, unsigned index) { return field(word, index, index); }

/// `base` plus an `offset` that is a signed number of `width` bits.
constexpr uint64_t displace(uint64_t base, uint32_t offset, unsigned width) {
  const uint64_t sign = uint64_t{1} << (width - 1);
  return base + ((offset ^ sign) - sign);
}

/// `value` as a signed number of `width` bits.
constexpr int64_t signed_bits(uint32_t value, unsigned width) {
  return static_cast<int64_t>(displace(0, value, width));
}

}  // namespace harness::isa
