#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>

namespace harness::isa {

/// Why some code cannot be moved or patched, as a clause about its function.
class Unsafe : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

inline constexpr const char* kOutOfReach = "the added code would be beyond the reach of a branch";

/// Little-endian bytes that are being written for a known address.
class CodeBuffer {
 public:
  explicit CodeBuffer(uint64_t start) : start_(start) {}

  [[nodiscard]] uint64_t here() const { return start_ + bytes_.size(); }
  [[nodiscard]] const std::string& bytes() const { return bytes_; }

  void append(std::string_view bytes) { bytes_ += bytes; }
  void append(std::span<const uint8_t> bytes) { bytes_.append(bytes.begin(), bytes.end()); }
  void put8(uint64_t value) { bytes_ += static_cast<char>(value); }
  void put16(uint64_t value) {
    put8(value);
    put8(value >> 8U);
  }
  void put32(uint64_t value) {
    put16(value);
    put16(value >> 16U);
  }
  void put64(uint64_t value) {
    put32(value);
    put32(value >> 32U);
  }

  /// Changes four bytes that have been written.
  void replace32(uint64_t address, uint64_t value) {
    for (size_t index = 0; index < 4; ++index, value >>= 8U) {
      bytes_[static_cast<size_t>(address - start_) + index] = static_cast<char>(value);
    }
  }

  /// Forgets the bytes so far, and goes on after them.
  void start_again() {
    start_ = here();
    bytes_.clear();
  }

  /// A 32-bit Thumb instruction.
  void put_halves(uint64_t first, uint64_t second) {
    put16(first);
    put16(second);
  }

  void align(uint64_t unit) { bytes_.append(static_cast<size_t>(-here() % unit), '\0'); }

 private:
  uint64_t start_;
  std::string bytes_;
};

/// Whether a difference of addresses is a signed number of `width` bits.
inline bool fits(uint64_t distance, unsigned width) {
  return (distance + (uint64_t{1} << (width - 1))) >> width == 0;
}

}  // namespace harness::isa
