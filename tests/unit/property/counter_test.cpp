// Counter arithmetic against the compiler's 128-bit numbers.

#include <algorithm>
#include <vector>

#include "backends/perf_event/counts.hpp"
#include "harness/core/arithmetic.h"
#include "tests/unit/property/property.hpp"

namespace harness::test {
namespace {

__extension__ using Wide = unsigned __int128;

TEST(CounterProperty, ADifferenceIsRightAcrossAWrapAtAnyWidth) {
  check_property(500, [] {
    const auto width = static_cast<unsigned>(any_in(2, 64));
    const uint64_t before = any_number(width);
    const uint64_t events = any_number(width - 1);
    const auto after = static_cast<uint64_t>((Wide{before} + events) % (Wide{1} << width));
    RC_ASSERT(harness_sign_extend(after - before, width) == events);
  });
}

TEST(CounterProperty, AdditionModuloLosesNothing) {
  check_property(500, [] {
    const uint64_t modulus = std::max<uint64_t>(any_number(), 1);
    const uint64_t first = any_number() % modulus;
    const uint64_t second = any_number() % modulus;
    uint64_t sum = first;
    const unsigned carry = harness_add_modulo(&sum, second, modulus);
    RC_ASSERT(sum == static_cast<uint64_t>((Wide{first} + second) % modulus));
    RC_ASSERT(carry == static_cast<unsigned>((Wide{first} + second) / modulus));
  });
}

TEST(CounterProperty, TheToolRoundsToNearestAndTheRuntimeDown) {
  check_property(500, [] {
    const uint64_t value = any_number();
    const uint64_t enabled = any_number();
    const uint64_t running = std::max<uint64_t>(any_number(), 1);
    const Wide product = Wide{value} * enabled;
    const Wide nearest = product / running + (product % running * 2 >= running ? 1 : 0);
    RC_ASSERT(perf_event::scale(value, enabled, running) ==
              static_cast<uint64_t>(std::min<Wide>(nearest, UINT64_MAX)));
    if (product / running > UINT64_MAX) return;
    RC_ASSERT(harness_scale(value, enabled, running) == static_cast<uint64_t>(product / running));
  });
}

TEST(CounterProperty, IntervalsSumToTheWhole) {
  check_property(100, [] {
    perf_event::Reading now;
    uint64_t sum = 0;
    for (uint64_t left = any_in(1, 8); left > 0; --left) {
      const perf_event::Reading before = now;
      now.value += any_number(60);
      sum += perf_event::since(now, before).value;
      RC_ASSERT(perf_event::since(before, now).value == 0U);
    }
    RC_ASSERT(sum == now.value);
  });
}

}  // namespace
}  // namespace harness::test
