#pragma once

#include <gtest/gtest.h>
#include <rapidcheck.h>
#include <rapidcheck/detail/TestListenerAdapter.h>

#include <cstdint>
#include <sstream>
#include <utility>

namespace harness::test {

/// Fails the test with the smallest counterexample. The seed is fixed.
template <typename Property>
void check_property(int cases, Property&& property) {
  rc::detail::TestParams parameters;
  parameters.seed = 1;
  parameters.maxSuccess = cases;
  rc::detail::TestListenerAdapter silent;
  const rc::detail::TestResult result = rc::detail::checkTestable(
      std::forward<Property>(property), rc::detail::TestMetadata{}, parameters, silent);
  std::ostringstream text;
  rc::detail::printResultMessage(result, text);
  EXPECT_TRUE(result.is<rc::detail::SuccessResult>()) << text.str();
}

// These draw a value inside a property.

/// From `low` to `high`, both included.
inline uint64_t any_in(uint64_t low, uint64_t high) {
  return *rc::gen::resize(rc::kNominalSize, rc::gen::inRange(low, high + 1));
}

/// Of up to `bits` bits: as often short as long, and as often near the top as near 0.
inline uint64_t any_number(unsigned bits = 64) {
  const uint64_t number =
      *rc::gen::resize(rc::kNominalSize, rc::gen::arbitrary<uint64_t>()) >> any_in(0, 63);
  return (any_in(0, 1) == 0 ? number : ~number) & UINT64_MAX >> (64 - bits);
}

}  // namespace harness::test
