// Judges the programs of tests/runtime/probes, which `init` ran on the guest's PMU.
#include <gmock/gmock.h>

#include "harness/base/file.hpp"
#include "tests/runtime/probes/contract.hpp"
#include "tests/support/scratch.hpp"

namespace harness::test {
namespace {

using testing::HasSubstr;

Printout printed(const std::string& name) {
  const std::string stem = build_path("guest/results/" + name);
  Printout printout(read_file(stem + ".txt").value_or(""));
  EXPECT_EQ(read_file(stem + ".status"), "0\n") << printout.whole();
  return printout;
}

class GuestProbe : public testing::TestWithParam<std::string> {};

INSTANTIATE_TEST_SUITE_P(, GuestProbe, testing::Values("read", "mrs"),
                         [](const auto& probe) { return probe.param; });

// Under -icount shift=0 an instruction takes one cycle.
TEST_P(GuestProbe, KeepsTheContract) {
  const Printout pair = printed("contract_" + GetParam());
  expect_contract(pair, GetParam(), "instructions");
  expect_contract(pair, GetParam(), "cycles");
  expect_contract(printed("single_" + GetParam()), GetParam(), "instructions");
  EXPECT_GT(pair.count("empty", "instructions", "raw"), 0);
}

TEST_P(GuestProbe, EventsBeyondTheSixCountersAreUnavailable) {
  const Printout printout = printed("crowded_" + GetParam());
  for (int copy = 0; copy < 10; ++copy) {
    const std::string event = "copy" + std::to_string(copy);
    if (copy < 6) {
      expect_contract(printout, GetParam(), event);
    } else {
      EXPECT_EQ(printout.text("event", event, "source"), "unavailable");
      EXPECT_THAT(printout.text("event", event, "reason"), HasSubstr("more events than counters"));
    }
  }
}

TEST_P(GuestProbe, CountersGiveTheLoop) {
  const Printout printout = printed("counters_" + GetParam());
  for (const char* event : {"instructions", "cycles"}) {
    EXPECT_EQ(printout.text("reading", event, "source"), "measured");
    EXPECT_NEAR(printout.number("reading", event, "value"), 2 * 1000, 4);
  }
}

TEST(GuestProbes, CountersScaleTenEvents) {
  const Printout printout = printed("counters_scaled");
  for (int copy = 0; copy < 10; ++copy) {
    const std::string event = "copy" + std::to_string(copy);
    EXPECT_EQ(printout.text("reading", event, "source"), "scaled");
    EXPECT_NEAR(printout.number("reading", event, "value"), 2e8, 2e8 / 100);
  }
}

TEST(GuestProbes, MrsIsTheDefault) {
  expect_contract(printed("contract_default"), "mrs", "instructions");
}

TEST(GuestProbes, ASoftwareEventTakesTheGroupToRead) {
  expect_contract(printed("contract_mixed"), "read", "instructions");
}

TEST(GuestProbes, AForcedMrsFallsBackWhereAccessIsOff) {
  const Printout printout = printed("contract_denied");
  expect_contract(printout, "read", "instructions");
  EXPECT_THAT(printout.text("event", "instructions", "note"), HasSubstr("mrs cannot read"));
}

TEST(GuestProbes, APairThroughMrsIsCheap) {
  expect_cheap_pair(printed("pair_mrs"), "mrs");
  // The same measurement does see system calls where there are some.
  EXPECT_GT(printed("pair_read").number("cost", "pair", "kernel"), 100);
}

}  // namespace
}  // namespace harness::test
