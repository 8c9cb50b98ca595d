// The packed map against a plain one.

#include "backends/native/cache/pc_map.hpp"

#include <gtest/gtest.h>

#include <map>
#include <random>
#include <tuple>

namespace harness::native {
namespace {

auto fields_of(const PcMapEntry& entry) {
  return std::tuple(entry.address, entry.offset, entry.bits, entry.executed, entry.length,
                    entry.exit, entry.borrowed, entry.words);
}

TEST(PcMap, GivesTheLastEntryAtOrBeforeEachOffset) {
  PcMap packed;
  std::map<uint32_t, PcMapEntry> plain;
  std::mt19937_64 random(1);
  PcMapEntry entry{.offset = 10};
  for (int turn = 0; turn < 20000; ++turn) {
    packed.add(plain[entry.offset] = entry);
    const uint64_t bits = random();
    entry.offset += bits % 8;  // some replace the one before
    if (random() % 4 == 0) entry.address = random() % 2 == 0 ? random() : 0;
    if (random() % 2 == 0) entry.bits = static_cast<uint16_t>(bits >> 8U);
    if (random() % 3 == 0) entry.executed = entry.length = static_cast<uint8_t>(bits >> 24U);
    if (random() % 3 == 0) entry.exit = static_cast<Exit>(random() % 5);
    if (random() % 3 == 0) entry.borrowed = {static_cast<uint8_t>(bits >> 32U), 9};
    if (random() % 3 == 0) entry.words = static_cast<int16_t>(bits >> 48U);
  }
  EXPECT_FALSE(packed.find(9));
  for (uint32_t offset = 10; offset < entry.offset + 5; ++offset) {
    ASSERT_EQ(fields_of(packed.find(offset).value()),
              fields_of(std::prev(plain.upper_bound(offset))->second));
  }
}

}  // namespace
}  // namespace harness::native
