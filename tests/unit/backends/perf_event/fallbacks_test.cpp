#include <cerrno>

#include "backends/perf_event/survey.hpp"
#include "tests/unit/backends/perf_event/simulation.hpp"

namespace harness::perf_event {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

Machine paranoid(Machine machine, int level) {
  machine.paranoid = level;
  return machine;
}

TEST(CountingRule, PmuEventsCountUserCodeAndSoftwareEventsEverything) {
  const auto counts = Simulation(intel()).count(
      "instructions,instructions:u,instructions:k,instructions:uk,page-faults,task-clock");
  expect_count(counts[0], 1'000'000);
  expect_count(counts[1], 1'000'000);
  expect_count(counts[2], 100'000);
  expect_count(counts[3], 1'100'000);
  expect_count(counts[4], 110'000);
  expect_count(counts[5], 1'000'000);
  EXPECT_EQ(counts[5].unit, "ns");
  EXPECT_EQ(counts[0].enabled_ns, kMillion);
  for (const Counter& counter : counts) EXPECT_EQ(counter.note, "");
}

TEST(CountingRule, NothingCountsBeforeExec) {
  Simulation machine(intel());
  machine.prepare("{instructions,cycles}");
  machine.counters->follow(kProgram);
  machine.kernel.run(kProgram, 5 * kMillion);
  expect_not_counted(machine.counts()[0], "changes user");
  machine.kernel.exec(kProgram);
  machine.kernel.run(kProgram, kMillion);
  expect_count(machine.counts()[1], 2'000'000);
}

TEST(CountingRule, ModifiersThatCannotApplyAreExplained) {
  const auto counts = Simulation(intel()).count("cs:u,task-clock:u,cycles:pp");
  expect_unsupported(counts[0], "only in the kernel");
  EXPECT_THAT(counts[1].note, HasSubstr("whatever its modifiers"));
  EXPECT_THAT(counts[2].note, HasSubstr("sampling"));
}

TEST(Permission, LevelTwoLeavesUserCode) {
  const auto counts = Simulation(paranoid(intel(), 2))
                          .count("instructions,faults,task-clock,cs,migrations,cycles:k,faults:uk");
  expect_count(counts[0], 1'000'000);
  expect_count(counts[1], 100'000);
  EXPECT_EQ(counts[1].name, "faults");
  EXPECT_THAT(counts[1].note, HasSubstr("user code only"));
  EXPECT_EQ(counts[1].native_event, "page-faults:u");
  EXPECT_EQ(counts[2].native_event, "task-clock");
  expect_count(counts[2], 1'000'000);
  for (size_t index = 3; index < counts.size(); ++index) {
    expect_unsupported(counts[index], "paranoid is 2", "kernel.perf_event_paranoid=1");
  }
}

TEST(Permission, LevelThreeDeniesEverything) {
  for (const Counter& counter : Simulation(paranoid(intel(), 3)).count("cycles,task-clock")) {
    expect_unsupported(counter, "paranoid is 3", "kernel.perf_event_paranoid=2");
  }
}

TEST(Permission, AMissingEventIsNotBlamedOnTheLevel) {
  Machine machine = paranoid(intel(), 2);
  machine.cores[0].has_cache_events = false;
  expect_unsupported(Simulation(machine).count("LLC-loads")[0], "does not support", "harness list");
}

TEST(Refusals, EachErrnoHasItsCauseAndRemedy) {
  struct Case {
    int error;
    bool seccomp;
    const char* reason;
    const char* remedy;
  };
  for (const Case& one : {Case{EPERM, true, "seccomp", "--cap-add PERFMON"},
                          Case{ENOSYS, true, "seccomp", "--cap-add PERFMON"},
                          Case{ENOSYS, false, "no perf_event_open", "CONFIG_PERF_EVENTS"},
                          Case{EACCES, false, "although the paranoid level", "SELinux"},
                          Case{EBUSY, false, "to itself", "other profiler"},
                          Case{EMFILE, false, "open files", "ulimit"},
                          Case{EIO, false, "Input/output error", "doctor"}}) {
    Machine machine = paranoid(intel(), 2);
    machine.blocked_by = one.error;
    machine.seccomp = one.seccomp;
    expect_unsupported(Simulation(machine).count("cycles")[0], one.reason, one.remedy);
  }
}

TEST(Refusals, WithoutAPmuSoftwareEventsStillCount) {
  const auto counts = Simulation(no_pmu_machine()).count("{cycles,task-clock},r1a8,cpu/event=1/");
  expect_count(counts[1], 1'000'000);
  for (const size_t index : {0, 2, 3})
    expect_unsupported(counts[index], "no PMU", "--backend qemu");
}

TEST(Fallbacks, TheCortexA9CountsWithTheKernelAndSaysSo) {
  for (const int error : {EINVAL, EOPNOTSUPP, EPERM}) {
    Machine description = cortex_a9();
    description.filter_error = error;
    Simulation machine(description);
    EXPECT_FALSE(machine.self_test.prove_instructions());
    const auto counts = machine.count("cycles,instructions,cycles:uk,cycles:u");
    expect_count(counts[0], 2'200'000);
    EXPECT_EQ(counts[0].bound, Bound::Upper);
    EXPECT_THAT(counts[0].note, HasSubstr("includes the kernel"));
    EXPECT_EQ(counts[1].bound, Bound::Neither);
    EXPECT_THAT(counts[1].native_event, HasSubstr("0x68"));
    expect_count(counts[2], 2'200'000);
    EXPECT_EQ(counts[2].bound, Bound::None);
    expect_unsupported(counts[3], "cannot tell user code from the kernel");
  }
}

TEST(Fallbacks, TheCortexA9NeedsLevelOne) {
  expect_unsupported(Simulation(paranoid(cortex_a9(), 2)).count("cycles")[0],
                     "cannot tell user code from the kernel, and", "paranoid=1");
}

TEST(Fallbacks, AnotherPmuWithoutAFilter) {
  EXPECT_THAT(Simulation(intel()).count("msr/tsc/")[0].note, HasSubstr("includes the kernel"));
  expect_unsupported(Simulation(paranoid(intel(), 2)).count("tsc")[0], "paranoid is 2");
}

TEST(Fallbacks, AppleNeedsGuestsExcluded) {
  const auto counts =
      Simulation(paranoid(apple_m1(), 2)).count("instructions,cycles:G", {kMillion, kMillion});
  expect_count(counts[0], 2'000'000);
  expect_unsupported(counts[1], "does not support");
}

TEST(Fallbacks, AnOlderAttributeSizeServesUnlessItLosesAField) {
  Machine machine = intel();
  machine.only_size = PERF_ATTR_SIZE_VER0;
  const auto counts = Simulation(machine).count("instructions,cpu/config2=1/");
  expect_count(counts[0], 1'000'000);
  expect_unsupported(counts[1], "does not know");
}

TEST(Proof, AcceptsAPmuThatCountsAndLeavesNothingBehind) {
  Simulation machine(hybrid_intel());
  EXPECT_FALSE(machine.self_test.prove_instructions());
  EXPECT_THAT(machine.kernel.events, IsEmpty());
  EXPECT_THAT(machine.kernel.affinity(), ElementsAre(0, 1, 2, 3));
}

TEST(Proof, FrozenCountersAreNeverMeasuredZero) {
  Machine description = intel();
  description.cores[0].events_frozen = true;
  Simulation machine(description);
  EXPECT_THAT(machine.self_test.prove_instructions().value().reason,
              HasSubstr("200,000 instructions gave 0"));
  const auto counts = machine.count("instructions,branches,r1a8,cycles");
  for (const size_t index : {0, 1, 2}) expect_unsupported(counts[index], "does not count", "qemu");
  expect_count(counts[3], 2'000'000);
}

TEST(Proof, TheCycleCounterIsTestedByItself) {
  Machine machine = intel();
  machine.cores[0].cycles_frozen = true;
  const auto counts = Simulation(machine).count("instructions,cycles");
  expect_count(counts[0], 1'000'000);
  expect_unsupported(counts[1], "gave 0 cycles");
}

TEST(Proof, EveryCoreTypeWithinReachMustCount) {
  Machine machine = hybrid_intel();
  machine.cores[1].events_frozen = true;
  EXPECT_TRUE(Simulation(machine).self_test.prove_instructions());
  machine.cores[1].reachable = false;
  EXPECT_FALSE(Simulation(machine).self_test.prove_instructions());
}

TEST(Proof, AnArmEventThatTheCoreDoesNotClaimIsNotZero) {
  const auto counts = Simulation(big_little()).count("r13,r14");
  expect_unsupported(counts[0], "does not implement");
  expect_count(counts[1], 100'000);
}

Finding finding(const Machine& machine, const std::string& topic) {
  SimulatedKernel kernel(machine);
  for (const Finding& one : diagnose(kernel)) {
    if (one.topic == topic) return one;
  }
  throw std::runtime_error("no finding on " + topic);
}

TEST(Doctor, FindsEachObstacle) {
  using State = Finding::State;
  Machine container = intel();
  container.blocked_by = EPERM;
  container.seccomp = true;
  Machine watched = intel();
  watched.watchdog = true;
  for (const char* topic :
       {"perf_event", "paranoid level", "seccomp", "software events", "PMU", "NMI watchdog"}) {
    EXPECT_EQ(finding(intel(), topic).state, State::Works) << topic;
  }
  EXPECT_EQ(finding(no_pmu_machine(), "PMU").state, State::Missing);
  EXPECT_EQ(finding(cortex_a9(), "PMU").state, State::Limited);
  EXPECT_EQ(finding(paranoid(intel(), 2), "software events").state, State::Limited);
  EXPECT_THAT(finding(paranoid(intel(), 2), "paranoid level").remedy, HasSubstr("paranoid=1"));
  EXPECT_THAT(finding(paranoid(intel(), 3), "paranoid level").remedy, HasSubstr("paranoid=2"));
  EXPECT_EQ(finding(container, "seccomp").state, State::Missing);
  EXPECT_THAT(finding(watched, "NMI watchdog").remedy, HasSubstr("nmi_watchdog=0"));
  EXPECT_THAT(finding(hybrid_intel(), "core types").detail, HasSubstr("cpu_atom (2 CPUs)"));
}

TEST(List, MarksWhatOpens) {
  Machine machine = paranoid(intel(), 2);
  machine.cores[0].has_cache_events = false;
  SimulatedKernel kernel(machine);
  std::map<std::string, bool> available;
  for (const EventInfo& event : list_events(kernel, false)) available[event.name] = event.available;
  for (const char* name : {"cycles", "task-clock", "duration_time", "cpu/mem-loads/"}) {
    EXPECT_TRUE(available.at(name)) << name;
  }
  for (const char* name : {"LLC-loads", "context-switches", "msr/tsc/"}) {
    EXPECT_FALSE(available.at(name)) << name;
  }
}

}  // namespace
}  // namespace harness::perf_event
