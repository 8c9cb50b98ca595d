#pragma once

#include <cstdint>
#include <functional>
#include <span>

#include "harness/timing/cache.hpp"

namespace harness::trace {

/// Runs a log of data accesses through the caches.
///
/// An access is one word: its address, with `tag_of` in the highest byte. An instruction whose
/// accesses depend on more than an address has several words instead. The first is kEscape plus 48
/// bits, and the engine says what they mean.
class DataReplay {
 public:
  static constexpr unsigned kTagShift = 56;
  static constexpr uint64_t kEscape = uint64_t{1} << 55U;

  /// `size` is at most 128.
  static constexpr uint8_t tag_of(unsigned size, bool is_store) {
    return static_cast<uint8_t>((is_store ? 0x80U : 0U) | (size - 1));
  }

  static uint64_t size_less_one(uint64_t word) { return word >> kTagShift & 0x7fU; }

  /// Makes the accesses of the escape with which the words begin. Returns how many words it has.
  using Expand = std::function<size_t(std::span<const uint64_t>, DataReplay&)>;

  /// The caches must have a first level for data.
  DataReplay(timing::Hierarchy& caches, ModelCounts& counts, Expand expand);

  void run(std::span<const uint64_t> words);

  /// The rest is for Expand.

  /// Accesses of one instruction count once for as long as they start in one line. One that is
  /// wider than 8 bytes is made in pieces of 8.
  void access(uint64_t address, uint64_t size, bool is_store);

  /// Runs the bytes from `first` to `last` through the caches, and counts only a miss.
  void touch(uint64_t first, uint64_t last, bool is_store) {
    if (caches_.data.hits(first >> caches_.data.shift(), last >> caches_.data.shift())) return;
    caches_.access(first, last, is_store, [this](auto count) { ++(counts_.*count); });
  }

  /// The next access is another than the last, as if it were another instruction's.
  void separate() { last_access_ = UINT64_MAX; }

  [[nodiscard]] uint64_t line_size() const { return uint64_t{1} << caches_.data.shift(); }
  [[nodiscard]] ModelCounts& counts() { return counts_; }

 private:
  void run(std::span<const uint64_t> words, auto shift);
  size_t run_first(std::span<const uint64_t> words);

  timing::Hierarchy& caches_;
  ModelCounts& counts_;
  Expand expand_;
  uint64_t last_access_ = UINT64_MAX;
};

}  // namespace harness::trace
