// The choice of a backend, on machines that are described by a table of stand-ins.

#include "harness/measure/backends.hpp"

#include <gmock/gmock.h>

#include "harness/result/json/target_file.hpp"

namespace harness::measure {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

const Target& foreign_target() {
  return target_named(host_target()->name == "riscv64" ? "aarch64" : "riscv64");
}

Job job_of(const std::string& events, const Target& target = *host_target()) {
  Job job;
  job.target = &target;
  parse_event_list(events, job.events);
  return job;
}

/// A machine with a PMU, a fast exact engine and an emulator, until a test takes one away.
class ChoiceOfBackend : public testing::Test {
 protected:
  enum Row { Counters, Fast, Emulator, Manual };

  void SetUp() override {
    if (host_target() == nullptr) GTEST_SKIP() << "this machine is none of the targets";
  }

  void remove_pmu() {
    table[Counters].counter_fault = [] { return Error("no PMU", ""); };
  }

  void block(Row row) {
    table[row].obstacle = [name = table[row].name](const Target&) {
      return Error(name + " is missing", "install it");
    };
  }

  Choice choose(Job job) { return choose_backend(job, table); }
  std::string name_for(Job job) { return choose(std::move(job)).backend->name; }

  std::string error_for(Job job) {
    try {
      return "chose " + name_for(std::move(job));
    } catch (const Error& error) {
      return error.what();
    }
  }

  std::vector<Backend> table = {
      {.name = "counters",
       .rank = 1,
       .can = {.programs = true, .attaches = true, .samples = true, .memory = true}},
      {.name = "fast",
       .rank = 2,
       .can = {.programs = true, .exact = true, .models = true, .calls = true},
       .cpu_models = {"own"}},
      {.name = "emulator",
       .rank = 3,
       .can = {.programs = true,
               .firmware = true,
               .emulates = true,
               .exact = true,
               .models = true,
               .calls = true,
               .memory = true}},
      {.name = "manual", .can = {.programs = true, .emulates = true, .exact = true}},
  };
};

TEST_F(ChoiceOfBackend, TakesThePmuIfItCounts) {
  const Choice choice = choose(job_of("instructions,cycles"));
  EXPECT_EQ(choice.backend->name, "counters");
  EXPECT_EQ(choice.reason + choice.warning, "");
}

TEST_F(ChoiceOfBackend, GoesByRankAndNotByPlaceInTheTable) {
  remove_pmu();
  EXPECT_EQ(name_for(job_of("instructions")), "fast");
  std::swap(table[Fast].rank, table[Emulator].rank);
  EXPECT_EQ(name_for(job_of("instructions")), "emulator");
}

TEST_F(ChoiceOfBackend, SaysWhyThePmuWasPassedOver) {
  EXPECT_EQ(choose(job_of("rep-iterations")).reason, "only an exact engine counts rep-iterations");
  remove_pmu();
  EXPECT_EQ(choose(job_of("instructions")).reason, "no PMU");
  EXPECT_EQ(choose(job_of("instructions,cycles")).reason, "no PMU");
}

TEST_F(ChoiceOfBackend, ModelsOnlyIfNoSoftwareEventIsLost) {
  remove_pmu();
  EXPECT_EQ(name_for(job_of("cycles")), "fast");
  EXPECT_EQ(name_for(job_of("cycles,task-clock")), "counters");
  EXPECT_EQ(name_for(job_of("page-faults")), "counters");
}

TEST_F(ChoiceOfBackend, EachObservationHasItsBackend) {
  for (const auto& [observe, name] : {std::pair{Observe::Calls, "fast"},
                                      {Observe::Samples, "counters"},
                                      {Observe::Memory, "emulator"}}) {
    Job job = job_of("instructions");
    job.observe = observe;
    EXPECT_EQ(name_for(job), name);
  }
}

TEST_F(ChoiceOfBackend, EmulatesOtherTargetsEvenWithAPmu) {
  EXPECT_EQ(name_for(job_of("task-clock", foreign_target())), "emulator");
  EXPECT_EQ(name_for(job_of("instructions", target_named("cortex-m4"))), "emulator");
  block(Emulator);
  EXPECT_EQ(error_for(job_of("task-clock", foreign_target())), "emulator is missing; install it");
}

TEST_F(ChoiceOfBackend, WarnsOfASlowerEngineOnlyIfTheMachineIsToBlame) {
  remove_pmu();
  block(Fast);
  const Choice slower = choose(job_of("instructions"));
  EXPECT_EQ(slower.backend->name, "emulator");
  EXPECT_THAT(slower.warning, HasSubstr("slower than the fast backend, since fast is missing"));

  table[Fast].why_not = [](const Job&) { return Error("unfit", ""); };
  const Choice refused = choose(job_of("instructions"));
  EXPECT_EQ(refused.backend->name, "emulator");
  EXPECT_EQ(refused.warning, "");
}

TEST_F(ChoiceOfBackend, GivesWhatItCanWithoutAnEmulator) {
  remove_pmu();
  block(Emulator);
  const Choice counts = choose(job_of("instructions,cycles"));
  EXPECT_EQ(counts.backend->name, "fast");
  EXPECT_EQ(counts.reason, "no PMU");
  EXPECT_EQ(counts.warning, "");

  block(Fast);
  const Choice nothing = choose(job_of("instructions"));
  EXPECT_EQ(nothing.backend->name, "counters");
  EXPECT_EQ(nothing.reason, "");
  EXPECT_THAT(nothing.warning, HasSubstr("could be counted exactly, but emulator is missing"));
}

TEST_F(ChoiceOfBackend, ACpuModelOfOneBackendIsNotGivenToAnother) {
  Job job = job_of("instructions");
  job.engine.cpu = "own-v2";
  EXPECT_EQ(name_for(job), "fast");
  job.observe = Observe::Memory;
  EXPECT_THAT(error_for(job),
              HasSubstr("is for the fast backend, and this run needs the emulator"));
  job.observe = Job().observe;
  block(Fast);
  EXPECT_EQ(error_for(job), "fast is missing; install it");
}

TEST_F(ChoiceOfBackend, TakesANamedBackendWhateverItLeavesOut) {
  remove_pmu();
  Job job = job_of("instructions,cycles");
  for (const Backend& backend : table) {
    job.backend = backend.name;
    EXPECT_EQ(name_for(job), backend.name);
  }
}

TEST_F(ChoiceOfBackend, NamesTheBackendsThatHaveWhatTheNamedOneLacks) {
  Job job = job_of("instructions");
  job.backend = "counters";
  job.function = "work";
  EXPECT_EQ(error_for(job),
            "--function needs an exact engine, which counters is not; drop --backend, or use "
            "--backend fast or "
            "--backend emulator");
}

TEST_F(ChoiceOfBackend, RefusesOptionsThatNoOneBackendHasTogether) {
  Job job = job_of("instructions");
  job.pids = {1};
  job.mix = true;
  EXPECT_EQ(error_for(job), "--mix does not go with -p; drop one of them");
}

TEST_F(ChoiceOfBackend, AUsersTargetBringsItsCpuUnlessRealCountersAreNamed) {
  Target own = *host_target();
  own.emulated_cpu = "special";
  Job job = job_of("instructions", own);
  job.backend = "counters";
  choose_backend(job, table);
  EXPECT_EQ(job.engine.cpu, "");
  job.backend.clear();
  EXPECT_TRUE(choose_backend(job, table).backend->can.exact);
  EXPECT_EQ(job.engine.cpu, "special");
}

TEST_F(ChoiceOfBackend, IsKnownForATargetWithoutAProgram) {
  EXPECT_EQ(find_backend(*host_target(), {&Capabilities::exact}, table).backend, &table[Fast]);
  EXPECT_EQ(find_backend(foreign_target(), {&Capabilities::exact}, table).backend,
            &table[Emulator]);
  block(Emulator);
  const Availability models = find_backend(foreign_target(), {&Capabilities::models}, table);
  EXPECT_EQ(models.backend, nullptr);
  EXPECT_EQ(models.obstacle.value().cause(), "emulator is missing");
  EXPECT_THAT([&] { check_backend_name("fest", table); },
              ThrowsMessage<Error>(HasSubstr("auto, counters, fast, emulator, manual")));
}

}  // namespace
}  // namespace harness::measure
