// The contract over each probe that can run on this machine.
#include <gmock/gmock.h>

#include "tests/runtime/probes/contract.hpp"
#include "tests/support/command.hpp"
#include "tests/support/scratch.hpp"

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

  /// Gives the machine two core types, as sysfs shows them.
  void add_core_types(const std::string& first, const std::string& second) {
    for (const auto& [name, type] : {std::pair(first, "4\n"), std::pair(second, "10\n")}) {
      sysfs_.write(name + "/type", type);
      sysfs_.write(name + "/cpus", name == first ? "0-1\n" : "2-3\n");
    }
  }

  Printout simulate(const Arguments& settings, const std::string& program = "simulated") {
    return printed(
        program,
        Arguments{"HARNESS_EVENTS=instructions,cycles", "SYSFS=" + sysfs_.folder()} + settings);
  }

  Printout expect_kept(const Arguments& settings, const std::string& probe,
                       const Noise& noise = {}) {
    Printout printout = simulate(settings);
    expect_contract(printout, probe, "instructions", noise);
    expect_contract(printout, probe, "cycles", noise);
    return printout;
  }

 private:
  Scratch sysfs_;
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

/// The groups are read in turn, so a move to the other core type shifts a count by that distance.
constexpr Noise kOneMove{.per_pair = 125};

TEST_F(SimulatedPmu, TwoCoreTypesAreReadByTheKernelAndAdded) {
  add_core_types("cpu_core", "cpu_atom");
  const Printout printout =
      simulate({"SIMULATE=hybrid",
                "HARNESS_EVENTS=instructions,both=0:a00000001:0:0:/0:400000001:0:0:,"
                "atom=0:a00000001:0:0:"});
  for (const char* event : {"instructions", "both"}) {
    expect_contract(printout, "read", event, kOneMove);
    EXPECT_EQ(printout.count("empty", event, "max"), 0);
    EXPECT_EQ(printout.text("event", event, "note"), "");
  }
  // The thread moves 200 instructions before the end of each loop, and nine loops make a round.
  // So this region's loop starts on each core type in turn.
  EXPECT_NEAR(printout.count("twice", "atom", "max") - printout.count("twice", "atom", "min"),
              1800 - 200, 300);
  EXPECT_THAT(printout.text("event", "atom", "note"), HasSubstr("not counted on every core"));
}

TEST_F(SimulatedPmu, AnOlderArmKernelGetsEachCoresOwnCodes) {
  add_core_types("armv8_cortex_a53", "armv8_cortex_a72");
  const Printout printout = simulate({"SIMULATE=old-arm", "HARNESS_EVENTS=instructions,branches"});
  expect_contract(printout, "read", "instructions", kOneMove);
  EXPECT_THAT(printout.text("event", "branches", "reason"), HasSubstr("on each core type"));
}

TEST_F(SimulatedPmu, AnEventThatStatWithholdsTakesNoCounter) {
  const Printout printout = expect_kept(
      {"HARNESS_EVENTS=instructions,branches,cycles", "HARNESS_WITHHELD=,branches,cycles:k,"},
      "rdpmc");
  EXPECT_THAT(printout.text("event", "branches", "reason"), HasSubstr("totals"));
}

TEST_F(SimulatedPmu, APmuWithNoFilterNamesTheParanoidLevel) {
  const Printout printout = simulate({"SIMULATE=paranoid"});
  EXPECT_THAT(printout.text("event", "cycles", "reason"), HasSubstr("cannot tell user code"));
  EXPECT_THAT(printout.text("event", "cycles", "remedy"), HasSubstr("perf_event_paranoid"));
}

TEST_F(SimulatedPmu, APmuWithNoFilterCountsTheKernelToo) {
  const Printout printout = simulate({"SIMULATE=zynq", "HARNESS_EVENTS=cycles,instructions:u"});
  EXPECT_THAT(printout.text("event", "cycles", "note"), HasSubstr("the kernel too"));
  EXPECT_THAT(printout.text("event", "instructions:u", "remedy"), HasSubstr("the modifier"));
}

TEST_F(SimulatedPmu, FrozenCountersAreNotCountsOfZero) {
  const Printout printout =
      simulate({"SIMULATE=frozen", "HARNESS_EVENTS=instructions:u,cycles,branch-misses"});
  expect_contract(printout, "rdpmc", "cycles");
  for (const char* event : {"instructions:u", "branch-misses"}) {
    EXPECT_THAT(printout.text("event", event, "reason"), HasSubstr("does not count"));
  }
}

TEST_F(SimulatedPmu, IndexZeroFallsBackAndSaysSo) {
  const Printout printout = expect_kept({"SIMULATE=evicted"}, "rdpmc%2bread", {.per_pair = 250});
  EXPECT_THAT(printout.text("event", "cycles", "note"), HasSubstr("not taken out"));
}

TEST_F(SimulatedPmu, ASequenceChangeMidReadIsRetried) {
  expect_kept({"SIMULATE=preempted"}, "rdpmc", {.per_pair = 150});
  expect_kept({"SIMULATE=preempted", "HARNESS_EVENTS=branches,instructions,cycles"}, "rdpmc",
              {.per_pair = 150});
}

TEST_F(SimulatedPmu, APairIsCheap) { expect_cheap_pair(simulate({}, "pair"), "rdpmc"); }

#endif

}  // namespace
}  // namespace harness::test
