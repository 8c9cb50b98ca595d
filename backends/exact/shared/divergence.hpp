#pragma once

#include <atomic>
#include <cstdint>

namespace harness::exact {

/// A way in which QEMU has run a program otherwise than Linux would.
enum class Divergence : uint8_t {
  StaleCode,
  SharedCode,  ///< where it cannot be told whether that was stale
  MemoryLimit,
  LostSignal,
  Vfork,
  RobustMutex,
  RefusedCall,
  RefusedOptionalCall,  ///< a call that programs try, and can do without as a rule
};

/// The divergences of a run, in memory that its processes share. Zeroed memory has none.
struct Divergences {
  void add(Divergence divergence) { bits |= 1U << static_cast<unsigned>(divergence); }
  [[nodiscard]] bool has(Divergence divergence) const {
    return (bits >> static_cast<unsigned>(divergence) & 1U) != 0;
  }

  /// The program has sent a signal, as abort() does.
  void note_signal(uint64_t number) {
    constexpr uint64_t kHighestInQemu = 62;  // its C library keeps two for itself
    if (number < 32) sent_signals |= 1U << number;
    if (number > kHighestInQemu && number <= kHighestInQemu + 2) add(Divergence::LostSignal);
  }
  [[nodiscard]] bool has_sent(int signal) const {
    return signal < 32 && (sent_signals >> static_cast<unsigned>(signal) & 1U) != 0;
  }

  std::atomic<uint32_t> bits;
  std::atomic<uint32_t> sent_signals;
};

}  // namespace harness::exact
