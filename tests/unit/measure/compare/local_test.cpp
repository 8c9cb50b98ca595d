// Which passes a program gets on this machine, with a stand-in for the workers.

#include "harness/measure/compare/local.hpp"

#include <csignal>

#include "tests/unit/measure/compare/made_up_host.hpp"

namespace harness::measure {
namespace {

using testing::Contains;
using testing::ElementsAre;

class Passes : public MadeUpHost {
 protected:
  /// The passes that were asked for, as "backend xREPEATS" or "memory".
  Words run_all(Entry& entry) {
    requests.clear();
    const LocalPasses passes(compare, host, [&](const Request& request) {
      requests.push_back(request);
      return PassResult{answer(request)};
    });
    passes.count(entry);
    if (runs_on_this_cpu(compare, host, entry)) passes.time(entry);
    Words names;
    for (const Request& request : requests) {
      names.push_back(request.observe == Observe::Memory
                          ? "memory"
                          : request.backend + " x" + std::to_string(request.repeats));
    }
    return names;
  }

  Words run_all(const Target& target) {
    Entry entry = entry_for(target);
    return run_all(entry);
  }

  std::function<harness::Run(const Request&)> answer = [](const Request&) {
    return harness::Run{.exit_status = 0};
  };
  std::vector<Request> requests;
};

TEST_F(Passes, AProgramWithRegionsIsCountedAndThenTimedInBothBuilds) {
  compare.common.cpus = {1};
  compare.arguments = {"4096"};
  Entry entry = entry_for(here);
  entry.probe_program = "/build/2/program";
  ASSERT_THAT(run_all(entry), ElementsAre("jit x1", "memory", "pmu x5", "pmu x5"));
  EXPECT_TRUE(requests[0].mix);
  EXPECT_TRUE(requests[0].cpus.empty());
  EXPECT_THAT(names_of(requests[0].events), Contains("L1-icache-load-misses"));
  EXPECT_THAT(requests[2].command, ElementsAre("/build/1/program", "4096"));
  EXPECT_THAT(requests[3].command, ElementsAre("/build/2/program", "4096"));
  EXPECT_THAT(requests[3].cpus, ElementsAre(1));
  EXPECT_EQ(requests[3].warm_ups, 1);
}

TEST_F(Passes, AnotherTargetIsNeverTimed) {
  EXPECT_THAT(run_all(elsewhere), ElementsAre("sim x1", "memory"));
  EXPECT_THAT(run_all(target_named("cortex-m4")), ElementsAre("sim x1", "memory"));
}

TEST_F(Passes, WithoutModelsOnlyTheExactEventsAreAskedFor) {
  compare.models = false;
  ASSERT_THAT(run_all(here), ElementsAre("jit x1", "memory", "pmu x5"));
  EXPECT_THAT(names_of(requests[0].events), ElementsAre("instructions", "branches"));
}

TEST_F(Passes, ANamedBackendIsTheOnlyOne) {
  compare.common.backend = "jit";
  EXPECT_THAT(run_all(here), ElementsAre("jit x1"));
  compare.common.backend = "self";
  EXPECT_THAT(run_all(here), ElementsAre("self x1", "self x5"));
}

TEST_F(Passes, ACpuModelChoosesItsBackendAndIsKeptFromTheOthers) {
  Entry entry = entry_for(here);
  entry.request.engine.cpu = "jit-v2";
  ASSERT_THAT(run_all(entry), ElementsAre("jit x1", "memory", "pmu x5"));
  EXPECT_EQ(requests[0].engine.cpu, "jit-v2");
  EXPECT_EQ(requests[1].engine.cpu + requests[2].engine.cpu, "");
}

TEST_F(Passes, TheEmulatorStandsInForTheFasterEngine) {
  take_away("jit");
  EXPECT_THAT(run_all(here), ElementsAre("sim x1", "memory", "pmu x5"));
}

TEST_F(Passes, MissingEnginesAreNamedInAWarning) {
  compare.memory = false;
  take_away("sim");
  Entry entry = entry_for(here);
  EXPECT_THAT(run_all(entry), ElementsAre("jit x1", "pmu x5"));
  EXPECT_THAT(entry.run.warnings, ElementsAre());
  take_away("jit");
  EXPECT_THAT(run_all(entry), ElementsAre("pmu x1", "pmu x5"));
  EXPECT_THAT(entry.run.warnings, ElementsAre("not counted exactly: sim is missing"));
}

TEST_F(Passes, AnIncompleteRunGoesNoFurther) {
  answer = [](const Request&) { return harness::Run{.complete = false}; };
  EXPECT_THAT(run_all(here), ElementsAre("jit x1"));
}

TEST_F(Passes, ALaterPassThatFailsCostsOnlyItsOwnNumbers) {
  answer = [](const Request& request) {
    if (request.backend != "jit" || request.observe == Observe::Memory)
      throw Error("cannot run " + request.command.front(), "retry");
    return harness::Run{.counters = {counted("instructions", 7, Source::Exact)}};
  };
  Entry entry = entry_for(here);
  run_all(entry);
  EXPECT_EQ(entry.run.counters.at(0).value, 7);
  EXPECT_EQ(entry.run.memory.at(0).reason, "cannot run new; retry");
  EXPECT_THAT(entry.run.warnings, ElementsAre("not timed: cannot run new; retry"));
}

TEST_F(Passes, ASizeThatCannotBeReadIsUnavailable) {
  Entry entry = entry_for(here);
  LocalPasses(compare, host, [](const Request& request) -> PassResult {
    throw Error(request.command.front() + " is damaged", "");
  }).measure_size(entry);
  EXPECT_FALSE(entry.size.at(0).value.has_value());
  EXPECT_EQ(entry.size.at(0).reason, "new is damaged");
}

TEST_F(Passes, AnIllegalInstructionIsTriedWithVectorsAndThenOnTheNewestCpu) {
  answer = [](const Request& request) {
    return harness::Run{.signal = request.engine.cpu == "all" ? 0 : SIGILL};
  };
  ASSERT_THAT(run_all(elsewhere), ElementsAre("sim x1", "sim x1", "sim x1", "memory"));
  EXPECT_EQ(requests[1].engine.vector_bits, 128U);
  EXPECT_EQ(requests[3].engine.cpu, "all");
  EXPECT_FALSE(requests[0].suggests_cpus);
}

TEST_F(Passes, TheVectorLengthFollowsTheFlagsUnlessTheUserAsksForOneThatWorks) {
  Entry entry = entry_for(elsewhere);
  entry.recipe.emplace();
  entry.product.vectors = {.usual_bits = 256, .min_bits = 256};
  choose_vector_length(compare, entry);
  EXPECT_EQ(entry.request.engine.vector_bits, 256U);
  compare.common.engine.vector_bits = 512;
  choose_vector_length(compare, entry);
  EXPECT_EQ(entry.request.engine.vector_bits, 512U);
  compare.common.engine.vector_bits = 128;
  EXPECT_THAT([&] { choose_vector_length(compare, entry); }, refuses_with("at least 256 bits"));
}

}  // namespace
}  // namespace harness::measure
