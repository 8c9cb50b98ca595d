#include "harness/base/hash_index.hpp"

#include <gtest/gtest.h>

namespace harness {
namespace {

TEST(HashIndex, TellsApartRecordsThatShareAKey) {
  HashIndex<uint32_t> index;
  const auto key_of = [](uint32_t number) { return number / 4; };
  for (uint32_t odd = 1; odd < 5000; odd += 2) index.add(odd, key_of);
  EXPECT_EQ(index.size(), 2500U);
  for (uint32_t number = 1; number < 5000; ++number) {
    ASSERT_EQ(index.find(key_of(number), [&](uint32_t one) { return one == number; }),
              number % 2 != 0 ? number : 0);
  }
}

}  // namespace
}  // namespace harness
