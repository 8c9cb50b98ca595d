#include "harness/trace/region_recorder.hpp"

#include <gmock/gmock.h>

#include <set>
#include <thread>

#include "harness/base/zero_pages.hpp"

namespace harness::trace {
namespace {

class Recorder : public testing::Test {
 protected:
  void mark(MarkerKind kind, const std::string& name = "") {
    recorder.mark({0, kind, book->id_of(name)}, now, *book);
    ++now.instructions;
  }
  void work(uint64_t instructions) { now.instructions += instructions; }

  /// As the macros do them, with 50 instructions of the runtime's.
  void begin(const std::string& name) {
    mark(MarkerKind::Pause);
    work(50);
    mark(MarkerKind::Begin, name);
  }
  void end(const std::string& name) {
    mark(MarkerKind::End, name);
    work(50);
    mark(MarkerKind::Resume);
  }

  ZeroPages<RegionTable> book;
  RegionRecorder recorder;
  Counts now;
};

TEST_F(Recorder, MutualRecursionCountsEachInstructionOnce) {
  for (const char* name : {"a", "b", "a", "b"}) {
    begin(name);
    work(10);
  }
  for (const char* name : {"b", "a", "b", "a"}) end(name);
  const std::vector<RegionTotals> regions = book->regions();
  EXPECT_EQ(regions.at(0).calls, 2U);
  EXPECT_EQ(regions.at(0).total.instructions, 40U);
  EXPECT_EQ(regions.at(0).raw.instructions, 40U + 6 * 52);
  EXPECT_EQ(regions.at(1).total.instructions, 30U);
  EXPECT_EQ(regions.at(1).unclosed, 0U);
}

TEST_F(Recorder, TheNamedRegionOverlapsOthersAndIsStartedOnce) {
  mark(MarkerKind::Start);  // there is none yet
  recorder.message().append(0x100U | 'n');
  mark(MarkerKind::Name);
  begin("other");
  mark(MarkerKind::Start);
  work(5);
  mark(MarkerKind::Start);
  end("other");
  work(2);
  mark(MarkerKind::Pause);
  mark(MarkerKind::Stop);
  EXPECT_TRUE(recorder.is_paused());
  mark(MarkerKind::Resume);
  work(100);
  mark(MarkerKind::Stop);
  EXPECT_FALSE(recorder.is_paused());
  const std::vector<RegionTotals> regions = book->regions();
  ASSERT_EQ(regions.size(), 2U);
  EXPECT_EQ(regions[0].name, "n");
  EXPECT_EQ(regions[0].calls, 1U);
  EXPECT_EQ(regions[0].total.instructions, 7U);
  EXPECT_EQ(regions[1].total.instructions, 5U);
}

TEST_F(Recorder, AHandlerThatInterruptsTheRuntimeIsTheProgramsCode) {
  begin("outer");
  mark(MarkerKind::Pause);
  work(20);
  ASSERT_TRUE(recorder.unpause(now));
  work(7);
  recorder.pause(now);
  work(30);
  mark(MarkerKind::Resume);
  end("outer");
  EXPECT_EQ(book->regions().at(0).total.instructions, 7U);
}

TEST_F(Recorder, AFullBookDropsOnlyTheNewRegions) {
  begin("first");
  for (uint32_t number = 1; number < RegionTable::kMaxRegions + 2; ++number) {
    begin(std::to_string(number));
    work(1);
    end(std::to_string(number));
  }
  end("first");
  EXPECT_EQ(book->regions().size(), RegionTable::kMaxRegions);
  EXPECT_EQ(book->regions().at(0).total.instructions, RegionTable::kMaxRegions + 1);
  EXPECT_EQ(book->dropped(), 2U);
}

TEST_F(Recorder, ThreadsThatRaceForNamesAgreeOnTheirIds) {
  std::vector<RegionTable::Id> ids[2];
  const auto name_all = [&](int thread) {
    for (int number = 0; number < 2000; ++number)
      ids[thread].push_back(book->id_of(std::to_string(number)));
  };
  std::thread other(name_all, 1);
  name_all(0);
  other.join();
  EXPECT_EQ(ids[0], ids[1]);
  EXPECT_EQ(std::set(ids[0].begin(), ids[0].end()).size(), 2000U);
}

}  // namespace
}  // namespace harness::trace
