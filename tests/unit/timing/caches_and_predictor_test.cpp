// The caches against a list that is LRU by construction, and the predictor on known sequences.

#include <gmock/gmock.h>

#include <list>
#include <map>
#include <random>

#include "harness/timing/branch_predictor.hpp"
#include "harness/timing/cache.hpp"

namespace harness::timing {
namespace {

class PlainCache {
 public:
  explicit PlainCache(const CacheGeometry& geometry) : geometry_(geometry) {}

  bool misses(uint64_t line) {
    std::list<uint64_t>& set = sets_[line % (geometry_.size / geometry_.line / geometry_.ways)];
    const bool missed = set.remove(line) == 0;
    set.push_front(line);
    if (set.size() > geometry_.ways) set.pop_back();
    return missed;
  }

 private:
  CacheGeometry geometry_;
  std::map<uint64_t, std::list<uint64_t>> sets_;
};

TEST(Caches, EvictTheLeastRecentlyUsedLine) {
  for (const CacheGeometry geometry :
       {CacheGeometry{1024, 1, 32}, {4096, 4, 64}, {3072, 12, 64}, {2048, 32, 64}}) {
    PlainCache plain(geometry);
    DataCache data(geometry);
    InstructionCache code(geometry);
    LargeCache large(geometry);
    std::mt19937 random(1);
    int misses = 0;
    for (int turn = 0; turn < 20000; ++turn) {
      const uint64_t line = random() % 40 + random() % 3 * 2048;  // some share a hint
      const bool expected = plain.misses(line);
      InstructionCache::Stamp& stamp = code.stamp_of(line);
      ASSERT_EQ(!data.hits(line, line) && data.misses(line), expected) << turn;
      ASSERT_EQ(!code.hits(stamp, stamp) && code.misses(line, stamp), expected) << turn;
      ASSERT_EQ(large.misses(line * geometry.line), expected) << turn;
      misses += expected ? 1 : 0;
    }
    EXPECT_THAT(misses, testing::AllOf(testing::Gt(2000), testing::Lt(18000)));
  }
}

TEST(Caches, ALastLevelMayHaveAnyNumberOfSets) {
  const CacheGeometry geometry = {3 * 2 * 64, 2, 64};
  PlainCache plain(geometry);
  LargeCache large(geometry);
  std::mt19937 random(1);
  for (int turn = 0; turn < 2000; ++turn) {
    const uint64_t line = random() % 10;
    ASSERT_EQ(large.misses(line * 64), plain.misses(line)) << turn;
  }
}

/// The mispredictions in the last 100 of 200 runs of a loop.
int misses_in_loop(uint32_t entries, int turns) {
  BranchPredictor predictor(entries);
  int misses = 0;
  for (int run = 0; run < 200; ++run) {
    for (int turn = 1; turn <= turns; ++turn) {
      misses += predictor.directions().mispredicts(5, turn != turns) && run >= 100 ? 1 : 0;
    }
  }
  return misses;
}

TEST(Predictor, LearnsTheLoopsThatItHasRoomFor) {
  EXPECT_EQ(misses_in_loop(4096, 5), 0);
  EXPECT_EQ(misses_in_loop(4096, 40), 100);
  EXPECT_EQ(misses_in_loop(8192, 40), 0);
  EXPECT_EQ(misses_in_loop(8192, 1000), 100);
}

TEST(Predictor, KnowsTheLast32Returns) {
  BranchPredictor predictor(64);
  Branch call{.is_call = true, .is_direct = true};
  const Branch back{.is_return = true};
  for (call.next = 101; call.next <= 140; ++call.next) EXPECT_FALSE(predictor.mispredicts(call, 1));
  int misses = 0;
  for (uint64_t to = 140; to > 100; --to) misses += predictor.mispredicts(back, to) ? 1 : 0;
  EXPECT_EQ(misses, 40 - 32);
}

}  // namespace
}  // namespace harness::timing
