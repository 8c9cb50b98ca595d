#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <utility>

#include "harness/core/marker.h"

namespace harness::trace {

/// What a thread has sent by its markers, and no marker has used yet.
class Message {
 public:
  /// `bits` has a 1 above the last of them, and the first is the lowest.
  void append(uint32_t bits) {
    for (; bits > 1; bits >>= 1U) {
      byte_ |= (bits & 1U) << filled_;
      if (++filled_ == 8) finish_byte();
    }
  }

  /// One that is too long for a name is cut to one byte more than a name may have.
  std::string take_bytes() {
    if (filled_ != 0) finish_byte();
    return std::exchange(bytes_, {});
  }

  uint64_t take_number() {
    uint64_t number = std::exchange(byte_, 0);
    for (; !bytes_.empty(); bytes_.pop_back()) {
      number = number << 8U | static_cast<uint8_t>(bytes_.back());
    }
    filled_ = 0;
    return number;
  }

  std::optional<uint64_t> items;  ///< of the call that begins next

 private:
  void finish_byte() {
    if (bytes_.size() <= HARNESS_MAX_NAME) bytes_ += static_cast<char>(byte_);
    byte_ = filled_ = 0;
  }

  std::string bytes_;
  uint32_t byte_ = 0;
  uint32_t filled_ = 0;
};

}  // namespace harness::trace
