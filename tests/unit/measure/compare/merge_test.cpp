// The merging of compare's passes, with a stand-in for what a PMU measures.

#include <gtest/gtest.h>

#include <string>

#include "harness/measure/compare/merge.hpp"
#include "harness/measure/compare/program_output.hpp"
#include "tests/unit/measure/compare/made_up_host.hpp"

namespace harness::measure {
namespace {

std::string listed(const std::vector<Counter>& counters) {
  std::string text;
  for (const Counter& counter : counters) {
    text += counter.name + "=" + std::to_string(static_cast<int>(counter.value.value_or(-1))) +
            " " + std::string(to_string(counter.source)) + ", ";
  }
  return text;
}

TEST(MergePass, KeepsWhatTheEngineAndThePmuEachGave) {
  const std::vector<Counter> counts = {counted("instructions", 100, Source::Exact),
                                       counted("cycles", 50, Source::Modelled),
                                       counted("L1-dcache-store-misses", 7, Source::Modelled)};
  harness::Run run{.backend = "qemu", .counters = counts};
  run.regions = {{.name = "sum", .counters = counts}};
  // The second is a round with more repeats.
  for (const uint64_t cycles : {70U, 80U}) {
    harness::Run timed{.counters = {counted("instructions", 120, Source::Measured),
                                    counted("cycles", cycles, Source::Measured)}};
    timed.regions = {{.name = "sum", .counters = timed.counters}};
    merge_timed_pass(run, timed, Pass::Timed, true);
  }
  const std::string both =
      "instructions=100 exact, cycles=80 measured, L1-dcache-store-misses=7 modelled, "
      "measured-instructions=120 measured, modelled-cycles=50 modelled, ";
  EXPECT_EQ(listed(run.counters), both);
  EXPECT_EQ(listed(run.regions.front().counters), both);
}

TEST(MergePass, TakesOnlyClocksWhereThereIsNoPmu) {
  harness::Run run{.backend = "qemu", .counters = {counted("cycles", 50, Source::Modelled)}};
  run.regions = {{.name = "sum", .calls = 2}};
  harness::Run timed{.counters = {counted("cycles", 0, Source::Measured)}};
  timed.regions = {{.name = "sum",
                    .calls = 2,
                    .items = 64,
                    .counters = {counted(kClockEvent, 900, Source::Measured)}}};
  name_clocks(timed);
  merge_timed_pass(run, timed, Pass::Regions, false);
  EXPECT_EQ(listed(run.counters), "cycles=50 modelled, ");
  EXPECT_EQ(listed(run.regions.front().counters), "time=900 measured, ");
  EXPECT_EQ(run.regions.front().items, 64U);
}

TEST(MergePass, ScalesATimeToTheItemsThatWereCounted) {
  harness::Run run{.backend = "qemu"};
  run.regions = {{.name = "sum", .calls = 1, .outermost = 1, .items = 10, .item_calls = 1}};
  harness::Run timed{.regions = run.regions};
  timed.regions.front().items = 300;
  timed.regions.front().counters = {counted("time", 900, Source::Measured)};
  merge_timed_pass(run, timed, Pass::Regions, false);
  EXPECT_EQ(listed(run.regions.front().counters), "time=30 measured, ");
  EXPECT_EQ(run.regions.front().items, 10U);
}

TEST(MergePass, AnotherExitStatusLeavesTheRunUntimedAndIncomplete) {
  harness::Run run{.backend = "qemu", .exit_status = 0};
  merge_timed_pass(run, {.exit_status = 3, .times = {counted("elapsed", 9, Source::Measured)}},
                   Pass::Timed, false);
  EXPECT_FALSE(run.complete);
  EXPECT_TRUE(run.times.empty());
}

TEST(MergeMemory, RefusesARunOfUnderAQuarterOfTheWork) {
  harness::Run run{.backend = "qemu", .counters = {counted("instructions", 400, Source::Exact)}};
  harness::Run second{
      .backend = "qemu",
      .memory = {counted("heap_peak", 9, Source::Exact), counted("rss_peak", 1, Source::Measured)},
      .engine = {{"work", int64_t{100}}}};
  merge_memory(second, run);
  EXPECT_EQ(listed(run.memory), "heap_peak=9 exact, ");
  EXPECT_TRUE(run.complete);
  second.engine = {{"work", int64_t{99}}};
  EXPECT_THAT([&] { merge_memory(second, run); }, refuses_with("far less work"));
  EXPECT_FALSE(run.complete);
}

Facts digest(std::string_view printed, int runs) {
  OutputDigest output(runs);
  for (const char& byte : printed) output.add({&byte, 1});
  return output.facts();
}

TEST(OutputDigest, IsThatOfOneRunOnlyIfAllPrintedTheSame) {
  EXPECT_EQ(digest("abcabcabc", 3), digest("abc", 1));
  EXPECT_EQ(digest("", 3), digest("", 1));
  for (const char* printed : {"abcabcabd", "abdabcabc", "abcabcab"}) {
    EXPECT_EQ(digest(printed, 3), (Facts{{"varies", true}})) << printed;
  }
}

TEST(CompareOutputs, OnlyOtherOutputThanTimesMakesARunIncomplete) {
  harness::Run run{.backend = "qemu", .output = digest("sum 7 in 12 ms", 1)};
  compare_outputs({}, digest("sum 7 in 3 ms", 1), run);
  EXPECT_THAT(run.warnings, testing::IsEmpty());
  compare_outputs({}, digest("sum 8 in 3 ms", 1), run);
  EXPECT_FALSE(run.complete);
}

TEST(CompareOutputs, MemoryOfARunThatPrintedSomethingElseIsUnavailable) {
  harness::Run run{.backend = "qemu",
                   .memory = {counted("heap_peak", 9, Source::Exact)},
                   .output = digest("a", 1)};
  compare_outputs(digest("b", 1), digest("ab", 2), run);
  EXPECT_TRUE(run.memory.front().value.has_value());
  compare_outputs(digest("b", 1), digest("aa", 2), run);
  EXPECT_FALSE(run.memory.front().value.has_value());
  EXPECT_TRUE(run.complete);
}

}  // namespace
}  // namespace harness::measure
