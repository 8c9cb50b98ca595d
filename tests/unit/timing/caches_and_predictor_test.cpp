// The caches against a list that is LRU by construction, and the predictor on known sequences.

#include <gmock/gmock.h>

#include <algorithm>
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

/// The rules for directions with all that a branch has done kept, and no table.
class PlainPredictor {
 public:
  explicit PlainPredictor(uint32_t entries) : entries_(entries) {}

  bool mispredicts(uint32_t index, bool taken) {
    const uint32_t slot = (index ^ std::exchange(history_, 2 * history_ + taken)) % entries_;
    Branch& branch = branches_[index];
    const bool deviates = taken != branch.usual;
    if (!deviates && branch.streak >= 255) return false;
    int& pattern = patterns_.try_emplace(slot, 1).first->second;
    const bool is_loop = entries_ >= 8192 && branch.last == branch.before_last && branch.last > 7 &&
                         branch.last < 64 && branch.streak <= branch.last;
    const bool expected = is_loop ? branch.streak == branch.last : pattern >= 2;
    pattern = std::clamp(pattern + (deviates ? 1 : -1), 0, 3);
    if (!deviates) {
      ++branch.streak;
    } else if (branch.in_a_row = branch.streak == 0 ? branch.in_a_row + 1 : 0;
               branch.is_new || branch.in_a_row == 16) {
      branch = {.usual = taken, .is_new = false};
    } else {
      branch.before_last = std::exchange(branch.last, std::exchange(branch.streak, 0));
    }
    return expected != deviates;
  }

 private:
  struct Branch {
    bool usual = false;
    bool is_new = true;
    int streak = 255;
    int last = 0;
    int before_last = 0;
    int in_a_row = 0;
  };
  uint32_t entries_;
  uint32_t history_ = 0;
  std::map<uint32_t, Branch> branches_;
  std::map<uint32_t, int> patterns_;
};

TEST(Predictor, FollowsItsRulesThroughStreaksOfEveryLength) {
  for (const uint32_t entries : {64U, 8192U}) {
    BranchPredictor predictor(entries);
    PlainPredictor plain(entries);
    std::mt19937 random(1);
    for (int turn = 0; turn < 3000; ++turn) {
      const uint32_t index = random() % 5;
      const bool way = random() % 4 == 0;
      const uint32_t length = random() % (turn % 3 == 0 ? 300 : 70);
      for (uint32_t runs = random() % 5; runs != 0; --runs) {
        for (uint32_t step = 0; step <= length; ++step) {
          const bool taken = way != (step == length);
          ASSERT_EQ(predictor.directions().mispredicts(index, taken),
                    plain.mispredicts(index, taken))
              << turn;
        }
      }
    }
  }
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
