// Events that share a PMU, a machine with several PMUs, or a process with several threads.
#include <cerrno>
#include <limits>
#include <random>

#include "backends/perf_event/counts.hpp"
#include "tests/unit/backends/perf_event/simulation.hpp"

namespace harness::perf_event {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

/// Twice as many events as a simulated core has counters.
constexpr const char* kEight = "instructions,r1,r2,r3,r4,r5,r6,r7";

TEST(Scaling, RoundsAndSaturates) {
  constexpr uint64_t kTop = std::numeric_limits<uint64_t>::max();
  EXPECT_EQ(scale(10, 1, 3), 3);
  EXPECT_EQ(scale(10, 2, 3), 7);
  EXPECT_EQ(scale(kTop, kTop, kTop), kTop);
  EXPECT_EQ(scale(kTop, 3, 2), kTop);
  // An hour at 4 GHz, counted for a third of the time.
  EXPECT_EQ(scale(4'800'000'000'001, 3'600'000'000'000, 1'200'000'000'000), 14'400'000'000'003);
}

#ifdef __SIZEOF_INT128__
TEST(Scaling, AgreesWithTheCompilersWideIntegers) {
  std::mt19937_64 random(1);
  const auto any = [&] {
    const uint64_t shift = random() % 64;
    return random() >> shift;
  };
  for (int round = 0; round < 20'000; ++round) {
    const uint64_t value = any();
    const uint64_t enabled = any();
    const uint64_t running = std::max<uint64_t>(any(), 1);
    const __uint128_t exact = (static_cast<__uint128_t>(value) * enabled + running / 2) / running;
    ASSERT_EQ(scale(value, enabled, running),
              exact >> 64U != 0 ? ~uint64_t{0} : static_cast<uint64_t>(exact));
  }
}
#endif

TEST(Multiplexing, IsScaledAndMarked) {
  const Counter instructions = Simulation(intel()).count(kEight, {8 * kMillion})[0];
  expect_count(instructions, 8'000'000, Source::Scaled);
  EXPECT_EQ(instructions.raw_value, 4'000'000);
  EXPECT_EQ(instructions.running_ns, 4'000'000);
}

TEST(Multiplexing, AnEventThatNeverGetsItsTurnIsNotCounted) {
  int missed = 0;
  for (const Counter& counter : Simulation(intel()).count(kEight, {1000})) {
    if (counter.value) continue;
    expect_not_counted(counter, "no counter");
    ++missed;
  }
  EXPECT_EQ(missed, 4);
}

TEST(Intervals, AreScaledEachByItselfAndSleepIsZero) {
  Simulation machine(intel());
  machine.start(kEight);
  machine.kernel.run(kProgram, 8 * kMillion);
  const Snapshot first = machine.counters->read();
  expect_count(machine.counts(&first)[0], 0);
  machine.kernel.machine.cores[0].counters = 2;
  machine.kernel.run(kProgram, 16 * kMillion);
  const Counter second = machine.counts(&first)[0];
  expect_count(second, 16'000'000, Source::Scaled);
  EXPECT_EQ(second.raw_value, 4'000'000);
}

TEST(Groups, RunTogetherWithTheirSoftwareMembers) {
  Simulation machine(intel());
  const auto counts = machine.count("{instructions,cycles,r1,task-clock},{r2,r3,r4}");
  for (const Counter& counter : counts) EXPECT_EQ(counter.running_ns, kMillion / 2) << counter.name;
  expect_count(counts[1], 2'000'000, Source::Scaled);
  EXPECT_THAT(machine.plan.warnings, IsEmpty());
}

TEST(Groups, AnOversizedOneIsSplit) {
  Simulation machine(intel());
  const Counter instructions = machine.count("{instructions,r1,r2,r3,r4}")[0];
  expect_count(instructions, 1'000'000, Source::Scaled);
  EXPECT_THAT(instructions.note, HasSubstr("apart from its group"));
  EXPECT_THAT(machine.plan.warnings, ElementsAre(HasSubstr("more than the PMU can count")));
  expect_count(machine.count("{instructions,r1,r2,r3,r4}:W")[0], 1'000'000, Source::Scaled);
  EXPECT_THAT(machine.plan.warnings, IsEmpty());
}

TEST(Groups, OneThatTheWatchdogStarvesIsSplit) {
  Machine description = intel();
  description.watchdog = true;
  Simulation machine(description);
  expect_count(machine.count("{instructions,r1,r2,r3}", {4 * kMillion})[0], 4'000'000,
               Source::Scaled);
  EXPECT_THAT(machine.plan.warnings, ElementsAre(HasSubstr("kernel.nmi_watchdog=0")));
}

TEST(Groups, AMemberMayNeedItsLeader) {
  Simulation machine(intel());
  expect_unsupported(machine.count("topdown-retiring")[0], "does not support");
  expect_count(machine.count("{slots,topdown-retiring}")[1], 100'000);
  expect_unsupported(machine.count("{slots,topdown-retiring,r1,r2,r3}")[1], "no counter");
}

TEST(Pinning, KeepsAGroupOnThePmu) {
  const auto counts = Simulation(intel()).count("r1,r2,r3,r4,{instructions,cycles:D}");
  expect_count(counts[4], 1'000'000);
  expect_count(counts[0], 100'000, Source::Scaled);
}

TEST(Pinning, AnEvictedGroupIsNotCountedWithOrWithoutEndOfFile) {
  for (const bool end_of_file : {true, false}) {
    Simulation machine(intel());
    machine.kernel.reports_eviction = end_of_file;
    machine.start("instructions:D,{r1,r2}:D");
    machine.kernel.run(kProgram, kMillion);
    machine.kernel.machine.cores[0].counters = 2;
    machine.kernel.run(kProgram, kMillion);
    const auto counts = machine.counts();
    expect_count(counts[0], 2'000'000);
    expect_not_counted(counts[1], "pinned");
    expect_not_counted(counts[2], "pinned");
  }
}

TEST(Hybrid, CoreTypesAreSummedUnscaled) {
  for (const Machine& description : {hybrid_intel(), big_little()}) {
    Simulation machine(description);
    expect_count(machine.count("instructions", {3 * kMillion, kMillion})[0], 4'000'000);
    expect_count(machine.count("instructions", {0, kMillion})[0], 1'000'000);
    expect_count(machine.count("r55", {kMillion, kMillion})[0], 200'000);
  }
  expect_count(Simulation(hybrid_intel()).count("cpu/event=0xc0/", {kMillion, kMillion})[0], 2e6);
}

TEST(Hybrid, OnlyTimeWithoutACounterIsScaledFor) {
  Machine description = hybrid_intel();
  description.cores[0].counters = 8;
  const Counter instructions = Simulation(description).count(kEight, {kMillion, 8 * kMillion})[0];
  expect_count(instructions, 9'000'000, Source::Scaled);
  EXPECT_EQ(instructions.raw_value, 5'000'000);
}

TEST(Hybrid, SkewBetweenReadsIsNotMultiplexing) {
  const std::vector<Reading> readings = {{30, kMillion, 600'000}, {12, kMillion + 50, 399'980}};
  const Reading joined = join_core_types(readings);
  EXPECT_EQ(joined.value, 42);
  EXPECT_EQ(joined.running, joined.enabled);
}

TEST(Hybrid, AnEventOfOneCoreTypeIsALowerBound) {
  Machine description = hybrid_intel();
  description.cores[1].has_cache_events = false;
  Simulation machine(description);
  for (const Counter& counter :
       machine.count("LLC-loads,cpu_core/branches/,slots", {kMillion, 9 * kMillion})) {
    expect_count(counter, 100'000);
    EXPECT_EQ(counter.bound, Bound::Lower);
    EXPECT_THAT(counter.note, HasSubstr("cpu_core only"));
  }
  EXPECT_EQ(machine.count("LLC-loads", {kMillion, 0})[0].bound, Bound::None);
  expect_not_counted(machine.count("LLC-loads", {0, kMillion})[0], "only cpu_core");
}

TEST(Hybrid, PinningToACoreTypeAllowsScaling) {
  Simulation machine(hybrid_intel());
  machine.start("cpu_atom/instructions/,r1,r2,r3,r4", {2});
  machine.kernel.run(kProgram, kMillion, 1);
  expect_count(machine.counts()[0], 1'000'000, Source::Scaled);
}

TEST(Hybrid, GroupsAreSplitByCoreTypeAndSoftwareMembersCountOnce) {
  Simulation machine(hybrid_intel());
  const auto counts = machine.count("{task-clock,cycles,instructions}", {kMillion, 2 * kMillion});
  expect_count(counts[0], 3'000'000);
  expect_count(counts[1], 6'000'000);
  expect_count(counts[2], 3'000'000);
  EXPECT_EQ(machine.plan.groups.size(), 3);
  EXPECT_THAT(machine.plan.warnings, IsEmpty());
}

TEST(Hybrid, OlderArmKernelsGetEachPmusOwnCodes) {
  for (const ExtendedType kind : {ExtendedType::Refused, ExtendedType::IgnoredForCaches}) {
    Machine description = big_little();
    description.extended_type = kind;
    const auto counts =
        Simulation(description)
            .count("instructions,L1-dcache-load-misses,LLC-loads", {3 * kMillion, kMillion});
    expect_count(counts[0], 4'000'000);
    expect_count(counts[1], 400'000);
    expect_unsupported(counts[2], "on each core type", "Linux 6.6");
  }
}

class Attaching : public testing::Test {
 protected:
  Attaching() {
    for (const pid_t thread : {10, 11, 12}) machine.kernel.add_thread(10, thread);
    machine.prepare("instructions");
  }
  std::string refusal_of(pid_t process) {
    return error_of([&] { check_processes(machine.sysfs, {process}); });
  }

  Simulation machine{intel()};
};

TEST_F(Attaching, CountsEachLiveThreadOnce) {
  machine.kernel.task_errors[10] = ESRCH;
  EXPECT_EQ(refusal_of(10), "no error");
  EXPECT_TRUE(machine.counters->attach({10, 10}));
  expect_count(machine.counts()[0], 0);
  for (const pid_t thread : {11, 12}) machine.kernel.run(thread, kMillion);
  expect_count(machine.counts()[0], 2'000'000);
}

TEST_F(Attaching, StartsOverForAThreadBornMeanwhile) {
  machine.kernel.after_open = [&](pid_t) { machine.kernel.add_thread(10, 13); };
  EXPECT_TRUE(machine.counters->attach({10}));
  for (const pid_t thread : {10, 11, 12, 13}) machine.kernel.run(thread, kMillion);
  expect_count(machine.counts()[0], 4'000'000);
}

TEST_F(Attaching, AdmitsWhenThreadsKeepAppearing) {
  pid_t next = 13;
  machine.kernel.after_open = [&](pid_t task) {
    if (task == 10) machine.kernel.add_thread(10, next++);
  };
  EXPECT_FALSE(machine.counters->attach({10}));
}

TEST_F(Attaching, ExplainsRefusals) {
  EXPECT_THAT(refusal_of(99), HasSubstr("cannot count process 99: there is no such process"));
  machine.kernel.task_errors[12] = EMFILE;
  EXPECT_THAT(error_of([&] { machine.counters->attach({10}); }), HasSubstr("ulimit -Hn"));
  machine.kernel.task_errors[10] = EACCES;
  EXPECT_THAT(refusal_of(10), HasSubstr("another user"));
  machine.kernel.machine.paranoid = 3;
  machine.kernel.files["/proc/sys/kernel/perf_event_paranoid"] = "3";
  EXPECT_THAT(refusal_of(10), HasSubstr("paranoid=2"));
}

TEST(Multiplexing, AnEstimateFromAFewTurnsIsMarked) {
  const std::string eight = "r1,r2,r3,r4,r5,r6,r7,r8";
  EXPECT_EQ(Simulation(intel()).count(eight, {10 * kMillion})[0].bound, Bound::Neither);
  const Counter longer = Simulation(intel()).count(eight, {100 * kMillion})[0];
  expect_count(longer, 10 * kMillion, Source::Scaled);
  EXPECT_EQ(longer.bound, Bound::None);
}

/// As Linux may have it for a thread that ends while an event has no counter.
void forget_time_without_a_counter(Simulation& simulation) {
  for (auto& entry : simulation.kernel.events) {
    entry.second.reading.enabled = entry.second.reading.running;
  }
}

TEST(CoreTypes, EnabledTimesThatFallShortHideNothingAndEvictNothing) {
  Simulation simulation(hybrid_intel());
  simulation.start("instructions:D,cpu_atom/branches/");
  simulation.kernel.run(kProgram, kMillion, 0);
  simulation.kernel.run(kProgram, kMillion, 1);
  forget_time_without_a_counter(simulation);
  const std::vector<Counter> counts = simulation.counts();
  expect_count(counts[0], 2 * kMillion);
  expect_count(counts[1], kMillion / 10.0);
  EXPECT_EQ(counts[1].bound, Bound::Lower);
}

TEST(CoreTypes, TimeOnCoresWithNoPmuIsNotScaledFor) {
  Machine machine = big_little();
  machine.cores.pop_back();
  Simulation simulation(machine);
  const Counter counter = simulation.count("instructions", {kMillion, 3 * kMillion})[0];
  expect_count(counter, kMillion);
  EXPECT_EQ(counter.bound, Bound::Lower);
}

}  // namespace
}  // namespace harness::perf_event
