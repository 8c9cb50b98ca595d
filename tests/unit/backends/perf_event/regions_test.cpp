// What a program's own probe is told to count beside the totals.
#include "backends/perf_event/region_events.hpp"
#include "tests/unit/backends/perf_event/simulation.hpp"

namespace harness::perf_event {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

std::string encoded(Machine machine, const std::string& list) {
  Simulation simulation(std::move(machine));
  simulation.prepare(list);
  return encode_for_probe(simulation.sysfs, events_of(list), simulation.plan);
}

TEST(ProbeEvents, HaveACodeForEachCoreType) {
  // cpu_atom has the type 10 and cpu_core 4. Generic codes hold that in their upper half.
  EXPECT_EQ(encoded(hybrid_intel(), "instructions:u,page-faults"),
            "instructions:u=0:a00000001:0:0:u/0:400000001:0:0:u,page-faults=1:2:0:0:");
  EXPECT_EQ(encoded(hybrid_intel(), "cpu_atom/branches/"), "cpu_atom/branches/=0:a00000004:0:0:");
  EXPECT_EQ(encoded(big_little(), "r13"), "r13=8:13:0:0:/9:13:0:0:");
  EXPECT_EQ(encoded(intel(), "instructions"), "instructions=0:1:0:0:");
}

TEST(ProbeEvents, AreTheCoresOwnOnAnOlderArmKernel) {
  Machine machine = big_little();
  machine.extended_type = ExtendedType::Refused;
  EXPECT_EQ(encoded(machine, "cycles"), "cycles=8:11:0:0:/9:11:0:0:");
}

Machine with_counters(Machine machine, size_t counters, bool watchdog = false) {
  for (CoreType& core : machine.cores) core.counters = counters;
  machine.watchdog = watchdog;
  return machine;
}

/// A run with the default events, in which the program opens a pinned group as its probe does.
struct SharedRun {
  explicit SharedRun(Machine machine, const std::string& list = std::string(default_events()),
                     const Environment& environment = {})
      : simulation(std::move(machine)) {
    simulation.prepare(list);
    const Plan regions =
        make_plan(simulation.sysfs, simulation.self_test, default_events_of_probe(environment));
    const CounterShares shares =
        share_counters(simulation.sysfs, simulation.self_test, regions, simulation.plan);
    withheld = shares.withheld;
    pin_groups(shares.pinned, simulation.plan);
    simulation.counters->follow(kProgram);
    simulation.kernel.exec(kProgram);
    for (const PlannedEvent& event : regions.events) {
      if (std::ranges::count(withheld, event.counter.name) != 0) continue;
      for (const PlannedPart& part : event.parts) open_pinned(part.request);
    }
    for (size_t core = 0; core < simulation.kernel.machine.cores.size(); ++core) {
      simulation.kernel.run(kProgram, kMillion, core);
    }
    for (const Handle& handle : probe) EXPECT_TRUE(simulation.kernel.read(handle.get()));
    totals = simulation.counts();
  }

  void open_pinned(OpenRequest request) {
    request.pinned = true;
    simulation.kernel.enable(
        probe.emplace_back(open_event(simulation.kernel, request, kProgram)).get());
  }

  [[nodiscard]] const Counter& total(const char* name) const { return *find_counter(totals, name); }

  Simulation simulation;
  std::vector<Handle> probe;
  std::vector<std::string> withheld;
  std::vector<Counter> totals;
};

TEST(SharedCounters, WithRoomForBothNothingIsWithheld) {
  const SharedRun run(with_counters(intel(), 8));
  EXPECT_THAT(run.withheld, IsEmpty());
  expect_count(run.total("branch-misses"), kMillion / 10.0);
}

TEST(SharedCounters, RegionsGetWhatTheTotalsLeave) {
  // As on the Cortex-A53 and A9, with six counters and one for cycles.
  const SharedRun run(with_counters(intel(), 7));
  EXPECT_THAT(run.withheld, ElementsAre("branch-misses"));
  expect_count(run.total("instructions"), kMillion);
  expect_count(run.total("cycles"), 2 * kMillion);
  expect_count(run.total("branches"), kMillion / 10.0);
  expect_count(run.total("branch-misses"), kMillion / 10.0);
}

TEST(SharedCounters, TheFirstTwoEventsAreCountedThroughoutInBoth) {
  // As on Zen, where the watchdog holds one of six counters.
  const SharedRun run(with_counters(intel(), 6, true));
  EXPECT_THAT(run.withheld, ElementsAre("cache-misses", "branch-misses"));
  expect_count(run.total("instructions"), kMillion);
  expect_count(run.total("cycles"), 2 * kMillion);
  expect_count(run.total("branches"), kMillion / 10.0, Source::Scaled);
  expect_count(run.total("branch-misses"), kMillion / 10.0, Source::Scaled);
}

TEST(SharedCounters, AGroupOfTheTotalsKeepsItsRoom) {
  const SharedRun run(with_counters(intel(), 5),
                      "{branches,branch-misses,cache-misses,bus-cycles}");
  EXPECT_THAT(run.withheld, ElementsAre("cycles", "cache-misses", "branch-misses"));
  expect_count(run.total("bus-cycles"), kMillion / 10.0);
}

TEST(SharedCounters, TheSmallerCoreTypeDecides) {
  Machine machine = with_counters(hybrid_intel(), 8);
  machine.cores[1].counters = 6;
  const SharedRun run(machine);
  EXPECT_THAT(run.withheld, ElementsAre("cache-misses", "branch-misses"));
  expect_count(run.total("branches"), 2 * kMillion / 10.0);
}

TEST(SharedCounters, TheProgramsOwnChoiceOfEventsIsAllowedFor) {
  const SharedRun run(with_counters(intel(), 6), std::string(default_events()),
                      {"HARNESS_EVENTS=time,r1a8,page-faults,branches:u,cycles"});
  EXPECT_THAT(run.withheld, ElementsAre("cycles"));
}

Region region_with(const std::string& event, uint64_t value) {
  return {.counters = {counted(event, value, Source::Measured)}};
}

TEST(RegionCounts, AreNotZeroForAnEventThatTheCoreLacks) {
  Simulation simulation(big_little());
  harness::Run run{.counters = simulation.count("r13", {kMillion, kMillion})};
  run.regions = {region_with("r13", 0)};
  describe_regions(simulation.plan, run);
  expect_unsupported(run.regions[0].counters[0], "does not implement");
}

TEST(RegionCounts, AreUpperBoundsWhereTheKernelIsCountedToo) {
  Simulation simulation(cortex_a9());
  harness::Run run{.counters = simulation.count("cycles")};
  run.regions = {region_with("cycles", 5)};
  describe_regions(simulation.plan, run);
  EXPECT_EQ(run.regions[0].counters[0].bound, Bound::Upper);
}

}  // namespace
}  // namespace harness::perf_event
