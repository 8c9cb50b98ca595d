// Regions, optimiser barriers and direct access to counters, for C++14. See docs/regions.md.
#ifndef HARNESS_HARNESS_HPP
#define HARNESS_HARNESS_HPP

#include <type_traits>

#include "harness.h"

namespace harness {

namespace detail {
/// Whether a value can stay in a register, where keeping it costs no instruction.
template <typename T, bool Wanted>
using IfInRegister = std::enable_if_t<((std::is_integral<T>::value || std::is_pointer<T>::value) &&
                                       sizeof(T) <= sizeof(void*)) == Wanted>;
}  // namespace detail

/// The optimiser must assume that `value` is used, and changed if it is not const.
template <typename T>
__attribute__((always_inline)) inline detail::IfInRegister<T, true> keep(const T& value) {
  __asm__ __volatile__("" : : "r"(value) : "memory");
}
template <typename T>
__attribute__((always_inline)) inline detail::IfInRegister<T, true> keep(T& value) {
  __asm__ __volatile__("" : "+r"(value) : : "memory");
}
template <typename T>
__attribute__((always_inline)) inline detail::IfInRegister<T, false> keep(const T& value) {
  __asm__ __volatile__("" : : "m"(value) : "memory");
}
template <typename T>
__attribute__((always_inline)) inline detail::IfInRegister<T, false> keep(T& value) {
  __asm__ __volatile__("" : "+m"(value) : : "memory");
}
/// The optimiser must assume that all memory is read and written.
__attribute__((always_inline)) inline void clobber() { HARNESS_CLOBBER(); }

/// What one event came to. `value` means nothing unless `available`; then `reason` says why.
using Reading = HarnessReading;

/// Counters of the thread that makes them, for numbers in your own code. Each stretch from start()
/// to stop() adds to the values, less the cost of those two calls.
class Counters {
 public:
  /// `events` is a list such as "instructions,cycles". The default is that of regions.
  explicit Counters(const char* events = nullptr) {
    HARNESS_IN_RUNTIME(counters_ = harness_counters_open(events));
    static_cast<void>(events);
  }
  Counters(const Counters&) = delete;
  Counters& operator=(const Counters&) = delete;
  ~Counters() { HARNESS_IN_RUNTIME(harness_counters_close(counters_)); }

  __attribute__((always_inline)) void start() {
    HARNESS_IN_RUNTIME(HARNESS_UNCOUNTED(harness_counters_start(counters_)));
  }
  __attribute__((always_inline)) void stop() {
    HARNESS_IN_RUNTIME(HARNESS_UNCOUNTED(harness_counters_stop(counters_)));
  }
  void reset() { HARNESS_IN_RUNTIME(harness_counters_reset(counters_)); }

  /// The number of events, unavailable ones included.
  size_t size() const {
    size_t count = 0;
    HARNESS_IN_RUNTIME(count = harness_counters_size(counters_));
    return count;
  }

  /// The strings in a reading last as long as this object.
  Reading at(size_t index) const {
    Reading reading = absent("");
    HARNESS_IN_RUNTIME(harness_counters_read(counters_, index, &reading));
    static_cast<void>(index);
    return reading;
  }

  Reading operator[](const char* event) const {
    for (size_t index = 0; index < size(); ++index) {
      const Reading reading = at(index);
      if (__builtin_strcmp(reading.name, event) == 0) return reading;
    }
    return absent(event);
  }

  /// For the C functions of core/abi.h.
  HarnessCounters* handle() const { return counters_; }

 private:
  static Reading absent(const char* name) {
    Reading reading = {};
    reading.name = name;
    reading.source = "unavailable";
    reading.unit = reading.remedy = "";
    reading.reason = HARNESS_HAS_RUNTIME ? "it was not asked for" : "harness is not compiled in";
    return reading;
  }

  HarnessCounters* counters_ = nullptr;
};

}  // namespace harness

#endif
