#pragma once

#include <fmt/format.h>

#include <cstdint>
#include <string>
#include <string_view>

namespace harness {

/// 64-bit FNV-1a, to tell whether bytes have changed by accident.
class Checksum {
 public:
  Checksum& add(std::string_view bytes) {
    for (const char byte : bytes) hash_ = (hash_ ^ static_cast<uint8_t>(byte)) * 0x100000001b3U;
    return *this;
  }

  [[nodiscard]] uint64_t value() const { return hash_; }

  /// Sixteen hexadecimal digits.
  [[nodiscard]] std::string text() const { return fmt::format("{:016x}", hash_); }

 private:
  uint64_t hash_ = 0xcbf29ce484222325U;
};

}  // namespace harness
