#include "backends/perf_event/scaling.hpp"

#include <algorithm>
#include <limits>

#include "harness/core/arithmetic.h"

namespace harness::perf_event {
namespace {

uint64_t difference(uint64_t now, uint64_t before) { return now - std::min(now, before); }

}  // namespace

uint64_t scale(uint64_t value, uint64_t enabled, uint64_t running) {
  // The share of the part below `running` is at most `enabled`, and what its division leaves is
  // below `running`, so both are right in 64 bits.
  const uint64_t part = value % running;
  uint64_t share = harness_scale(part, enabled, running);
  if (part * enabled - share * running >= running - running / 2) ++share;
  uint64_t scaled = 0;
  const bool overflows = __builtin_mul_overflow(value / running, enabled, &scaled) ||
                         __builtin_add_overflow(scaled, share, &scaled);
  return overflows ? std::numeric_limits<uint64_t>::max() : scaled;
}

Reading since(const Reading& now, const Reading& before) {
  return {difference(now.value, before.value), difference(now.enabled, before.enabled),
          difference(now.running, before.running)};
}

Reading join_core_types(std::span<const Reading> readings) {
  Reading joined;
  for (const Reading& reading : readings) {
    joined.value += reading.value;
    joined.running += reading.running;
    joined.enabled = std::max(joined.enabled, reading.enabled);
  }
  // The parts are started and read one after another, so their shares never add up exactly.
  const uint64_t slack = readings.size() > 1 ? joined.enabled / 1000 : 0;
  if (joined.running + slack >= joined.enabled) joined.running = joined.enabled;
  return joined;
}

}  // namespace harness::perf_event
