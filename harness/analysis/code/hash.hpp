#pragma once

#include <cstdint>
#include <span>

namespace harness::code {

/// FNV-1a on words, with the high bits folded down. Results are saved, so it must be the same in
/// every build.
class Hash {
 public:
  void add(uint32_t word) {
    value_ = (value_ ^ word) * kPrime;
    value_ ^= value_ >> 16U;
  }
  void add(std::span<const uint8_t> bytes) {
    for (const uint8_t byte : bytes) add(byte);
  }
  [[nodiscard]] uint32_t value() const { return value_; }

 private:
  static constexpr uint32_t kPrime = 16777619;
  uint32_t value_ = 2166136261;
};

}  // namespace harness::code
