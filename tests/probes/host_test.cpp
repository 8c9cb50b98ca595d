// The contract over each probe that can run on this machine.
#include <gmock/gmock.h>

#include "tests/probes/contract.hpp"
#include "tests/support/command.hpp"

namespace harness::test {
namespace {

using testing::HasSubstr;

Outcome launch(const std::string& program, const Arguments& settings) {
  return run(Arguments{"env", "-i", "HARNESS_OUTPUT=-"} + settings +
             Arguments{build_path("tests/bin/probe_" + program)});
}

Printout printed(const std::string& program, const Arguments& settings = {}) {
  const Outcome outcome = launch(program, settings);
  EXPECT_EQ(outcome.status, 0) << outcome.err;
  return Printout(outcome.out);
}

class SoftwareEvents : public testing::Test {
 protected:
  void SetUp() override {
    const std::string reason =
        printed("pages", {"HARNESS_EVENTS=minor-faults"}).text("event", "minor-faults", "reason");
    if (!reason.empty()) GTEST_SKIP() << reason;
  }
};

TEST_F(SoftwareEvents, KeepTheContractThroughRead) {
  const Printout printout = printed("pages", {"HARNESS_EVENTS=minor-faults,time,page-faults"});
  expect_contract(printout, "read", "minor-faults");
  expect_contract(printout, "read", "page-faults");
  EXPECT_EQ(printout.text("event", "page-faults", "note"), "");
}

TEST_F(SoftwareEvents, AnInvalidChoiceOfProbeIsNoted) {
  const Printout printout = printed("pages", {"HARNESS_EVENTS=page-faults", "HARNESS_PROBE=fast"});
  expect_contract(printout, "read", "page-faults");
  EXPECT_THAT(printout.text("event", "page-faults", "note"), HasSubstr("HARNESS_PROBE"));
}

TEST(CustomProbe, KeepsTheContract) {
  expect_contract(printed("custom"), "getrusage", "minor-faults");
}

TEST(CustomProbe, RefusesOtherEventsInItsOwnWords) {
  const Printout printout = printed("custom", {"HARNESS_EVENTS=cycles,minor-faults"});
  EXPECT_EQ(printout.text("event", "cycles", "reason"), "getrusage does not count it");
  expect_contract(printout, "getrusage", "minor-faults");
}

TEST(CustomProbe, TheExampleCountsItsThreeNaps) {
  EXPECT_GE(printed("naps").count("naps", "waits", "total"), 3);
}

#ifdef __x86_64__

TEST(RealPmu, KeepsTheContractThroughReadAndRdpmc) {
  for (const std::string probe : {"read", "rdpmc"}) {
    const Printout printout =
        printed("loop", {"HARNESS_EVENTS=instructions,cycles", "HARNESS_PROBE=" + probe});
    const std::string obstacle = printout.text("event", "instructions", "reason") +
                                 printout.text("event", "instructions", "note");
    if (!obstacle.empty()) GTEST_SKIP() << probe << ": " << obstacle;
    expect_contract(printout, probe, "instructions", {.in_some_calls = true});
  }
}

/// Both events of the simulated PMU count instructions.
class SimulatedPmu : public testing::Test {
 protected:
  void SetUp() override {
    if (launch("simulated", {"SIMULATE=nothing"}).status == 77) {
      GTEST_SKIP() << "rdpmc does not fault on this machine";
    }
  }

  static Printout expect_kept(const Arguments& settings, const std::string& probe,
                              const Noise& noise = {}) {
    Printout printout =
        printed("simulated", Arguments{"HARNESS_EVENTS=instructions,cycles"} + settings);
    expect_contract(printout, probe, "instructions", noise);
    expect_contract(printout, probe, "cycles", noise);
    return printout;
  }
};

TEST_F(SimulatedPmu, APairOfCountersWrapsAndMoves) { expect_kept({}, "rdpmc"); }

TEST_F(SimulatedPmu, ThreeCountersWrapAndMove) {
  expect_kept({"HARNESS_EVENTS=branches,instructions,cycles"}, "rdpmc");
}

TEST_F(SimulatedPmu, NarrowCountersAreExtendedFromTheirOwnWidth) {
  expect_kept({"SIMULATE=narrow"}, "rdpmc");
}

TEST_F(SimulatedPmu, ReadCanBeForced) { expect_kept({"HARNESS_PROBE=read"}, "read"); }

TEST_F(SimulatedPmu, WithoutTheCapabilityAForcedRdpmcFallsBack) {
  const Printout printout = expect_kept({"SIMULATE=forbidden", "HARNESS_PROBE=rdpmc"}, "read");
  EXPECT_THAT(printout.text("event", "cycles", "note"), HasSubstr("rdpmc cannot read"));
}

TEST_F(SimulatedPmu, TwoKindsOfCoreAreReadByTheKernel) { expect_kept({"SIMULATE=hybrid"}, "read"); }

TEST_F(SimulatedPmu, IndexZeroFallsBackAndSaysSo) {
  const Printout printout = expect_kept({"SIMULATE=evicted"}, "rdpmc%2bread", {.per_pair = 250});
  EXPECT_THAT(printout.text("event", "cycles", "note"), HasSubstr("not taken out"));
}

TEST_F(SimulatedPmu, ASequenceChangeMidReadIsRetried) {
  expect_kept({"SIMULATE=preempted"}, "rdpmc", {.per_pair = 150});
  expect_kept({"SIMULATE=preempted", "HARNESS_EVENTS=branches,instructions,cycles"}, "rdpmc",
              {.per_pair = 150});
}

TEST_F(SimulatedPmu, APairIsCheap) {
  expect_cheap_pair(printed("pair", {"HARNESS_EVENTS=instructions,cycles"}), "rdpmc");
}

#endif

}  // namespace
}  // namespace harness::test
