#pragma once

#include <bit>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "harness/core/marker.h"

namespace harness::trace {

/// What a thread has sent by its markers, and no marker has used yet.
class Message {
 public:
  /// `bits` has a 1 above the last of them, and the first is the lowest.
  void append(uint32_t bits) {
    const auto count = static_cast<unsigned>(std::bit_width(bits >> 1U));
    rest_ |= (bits & ((uint64_t{1} << count) - 1)) << filled_;
    for (filled_ += count; filled_ >= 8; filled_ -= 8) {
      if (bytes_.size() <= HARNESS_MAX_NAME) bytes_ += static_cast<char>(rest_);
      rest_ >>= 8U;
    }
  }

  /// Its whole bytes. If it is too long for a name, they are one more than a name may have.
  [[nodiscard]] std::string_view bytes() const { return bytes_; }

  [[nodiscard]] uint64_t number() const {
    uint64_t number = rest_;
    for (size_t left = bytes_.size(); left > 0; --left) {
      number = number << 8U | static_cast<uint8_t>(bytes_[left - 1]);
    }
    return number;
  }

  void clear() {
    bytes_.clear();
    rest_ = filled_ = 0;
  }

  std::optional<uint64_t> items;  ///< of the call that begins next
  /// Regions that have been named and not yet begun. The destructor of a name may have others.
  std::vector<uint32_t> regions;

 private:
  std::string bytes_;
  uint64_t rest_ = 0;  // the bits after those
  unsigned filled_ = 0;
};

}  // namespace harness::trace
