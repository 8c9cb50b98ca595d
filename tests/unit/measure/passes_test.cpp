// The merging of compare's passes, with a stand-in for what a PMU measures.

#include <gtest/gtest.h>

#include <string>

#include "harness/cli/compare_passes.hpp"
#include "harness/cli/program_output.hpp"

namespace harness::cli {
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
    merge_pass(run, timed, Pass::Timed, true);
  }
  const std::string both =
      "instructions=100 exact, cycles=80 measured, L1-dcache-store-misses=7 modelled, "
      "measured-instructions=120 measured, modelled-cycles=50 modelled, ";
  EXPECT_EQ(listed(run.counters), both);
  EXPECT_EQ(listed(run.regions.front().counters), both);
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
}  // namespace harness::cli
