#include "backends/perf_event/scaling.hpp"

#include <algorithm>
#include <limits>

namespace harness::perf_event {
namespace {

/// 32-bit hosts have no 128-bit integer.
struct Wide {
  uint64_t high = 0;
  uint64_t low = 0;
};

void add(Wide& sum, uint64_t term) {
  sum.low += term;
  if (sum.low < term) ++sum.high;
}

Wide multiply(uint64_t first, uint64_t second) {
  constexpr uint64_t kHalf = 0xffffffff;
  Wide product{(first >> 32U) * (second >> 32U), (first & kHalf) * (second & kHalf)};
  for (const uint64_t middle :
       {(first >> 32U) * (second & kHalf), (first & kHalf) * (second >> 32U)}) {
    product.high += middle >> 32U;
    add(product, middle << 32U);
  }
  return product;
}

uint64_t difference(uint64_t now, uint64_t before) { return now - std::min(now, before); }

}  // namespace

uint64_t scale(uint64_t value, uint64_t enabled, uint64_t running) {
  Wide rest = multiply(value, enabled);
  add(rest, running / 2);
  if (rest.high >= running) return std::numeric_limits<uint64_t>::max();
  // Long division: the quotient's bits move into `low` as the dividend's move out of it.
  for (int bit = 0; bit < 64; ++bit) {
    const bool carry = rest.high >> 63U != 0;
    rest = {rest.high << 1U | rest.low >> 63U, rest.low << 1U};
    if (carry || rest.high >= running) {
      rest.high -= running;
      rest.low |= 1U;
    }
  }
  return rest.low;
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
