#include "harness/core/arithmetic.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <random>
#include <vector>

namespace harness::test {
namespace {

__extension__ using Wide = unsigned __int128;
__extension__ using SignedWide = __int128;

/// The neighbours of some powers of two, and random numbers of every length.
std::vector<uint64_t> samples() {
  std::vector<uint64_t> values = {0, 1, 2, 3, 10, UINT64_MAX - 1, UINT64_MAX};
  for (const int bit : {31, 32, 47, 48, 63}) {
    const uint64_t power = uint64_t{1} << bit;
    values.insert(values.end(), {power - 1, power, power + 1});
  }
  std::mt19937_64 random(1);
  for (int shift = 0; shift < 64; shift += 2) values.push_back(random() >> shift);
  return values;
}

TEST(ProbeArithmetic, SignExtensionIsTwosComplementAtEveryWidth) {
  for (unsigned width = 1; width <= 64; ++width) {
    const Wide range = Wide{1} << width;
    for (const uint64_t value : samples()) {
      const Wide low = value % range;
      const auto expected = static_cast<uint64_t>(low < range / 2 ? low : low - range);
      ASSERT_EQ(harness_sign_extend(value, width), expected) << value << " at " << width;
    }
  }
}

TEST(ProbeArithmetic, NetSubtractsASignedCostAndStopsAtZero) {
  for (const uint64_t value : samples()) {
    for (const uint64_t cost : samples()) {
      const SignedWide rest = SignedWide{value} - static_cast<int64_t>(cost);
      if (rest > INT64_MAX) continue;
      ASSERT_EQ(harness_net(value, cost), static_cast<uint64_t>(std::max<SignedWide>(rest, 0)))
          << value << " less " << cost;
    }
  }
}

TEST(ProbeArithmetic, ScalingIsExactWheneverTheResultFits) {
  const std::vector<uint64_t> values = samples();
  for (const uint64_t value : values) {
    for (const uint64_t numerator : values) {
      for (const uint64_t denominator : values) {
        if (denominator == 0) continue;
        const Wide expected = Wide{value} * numerator / denominator;
        if (expected > UINT64_MAX) continue;
        ASSERT_EQ(harness_scale(value, numerator, denominator), static_cast<uint64_t>(expected))
            << value << " * " << numerator << " / " << denominator;
      }
    }
  }
}

TEST(ProbeArithmetic, TheMedianIsOfSignedValues) {
  std::vector<int64_t> order = {INT64_MIN, -7, -2, -2, 5};
  do {
    std::vector<uint64_t> values(order.begin(), order.end());
    ASSERT_EQ(static_cast<int64_t>(harness_median(values.data(), 5)), -2);
  } while (std::next_permutation(order.begin(), order.end()));
}

}  // namespace
}  // namespace harness::test
