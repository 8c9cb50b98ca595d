// A function's or a region's count has all of its work, or is a lower bound.

#include "tests/support/stat.hpp"

namespace harness::test {
namespace {

class InlinedFunction : public EngineTest {};
INSTANTIATE_TEST_SUITE_P(On, InlinedFunction, testing::ValuesIn(all_engines()),
                         EngineTest::name_of);

void expect_six_known_loops(const Stat& measured) {
  EXPECT_EQ(measured.count(), 6 * 201);
  EXPECT_EQ(measured.count("branches"), 6 * 100);
  EXPECT_EQ(measured.run["functions"][0]["calls"], 6);
  EXPECT_TRUE(measured.run["bounds"].empty()) << measured.warnings();
}

TEST_P(InlinedFunction, IsCountedWithNoSymbol) {
  expect_six_known_loops(measure({"--function", "only_inlined", own("inlined")}));
}

TEST_P(InlinedFunction, IsCountedWithWhatItCalls) {
  EXPECT_EQ(spins({"--function", "partly_inlined", own("inlined")}), 3 * 2);
  EXPECT_EQ(measure({"--function", "partly_inlined", own("inlined")}).run["functions"][0]["calls"],
            3);
}

TEST_P(InlinedFunction, IsALowerBoundIfOnlyItsLaterPartHasASymbol) {
  const Stat split = measure({"--function", "split", own("calls")});
  EXPECT_EQ(split.run["bounds"]["counters.instructions"], "lower");
  EXPECT_THAT(split.warnings(), testing::HasSubstr("first part inlined"));
}

TEST(InlinedCopies, AreCountedInFirmware) {
  expect_six_known_loops(stat({"--function", "only_inlined", program("inlined", "cortex-m7")}));
}

TEST(InlinedCopies, HaveNoneOfTheirCallersAccesses) {
  for (const char* target : {"x86_64", "aarch64", "cortex-m7"}) {
    const Stat measured = stat({"--function", "only_inlined", "-e",
                                "L1-dcache-loads,L1-dcache-stores", program("inlined", target)});
    EXPECT_EQ(measured.count("L1-dcache-loads"), 0) << target;
    EXPECT_EQ(measured.count("L1-dcache-stores"), 0) << target;
  }
}

TEST(InlinedCopies, MakeALowerBoundInAFileThatIsLoadedLater) {
  const Stat started = stat({"--function", "partly_inlined", "env", program("inlined", "x86_64")});
  EXPECT_EQ(started.run["bounds"]["counters.instructions"], "lower");
  EXPECT_THAT(started.warnings(), testing::HasSubstr("loaded during the run"));
}

class HandedWork : public EngineTest {
 protected:
  /// The bounds of the function's count and of the region's, which are measured in separate runs.
  void expect_bounds(const std::string& name, const nlohmann::json& bound) const {
    const Stat function = measure({"--function", "subject", own("handoff"), name});
    EXPECT_GT(function.count(), 0) << name;
    EXPECT_EQ(function.run["bounds"]["counters.instructions"], bound) << name;
    const Stat region = measure({own("handoff"), name});
    EXPECT_EQ(region.run["bounds"]["regions.subject.instructions"], bound) << name;
    EXPECT_TRUE(region.run["bounds"]["counters.instructions"].is_null()) << name;
  }
};

std::vector<Engine> engines_of_two_targets() {
  std::vector<Engine> engines = all_engines();
  std::erase_if(engines, [](const Engine& engine) {
    return engine.target != "aarch64" && !engine.is_native();
  });
  return engines;
}
INSTANTIATE_TEST_SUITE_P(On, HandedWork, testing::ValuesIn(engines_of_two_targets()),
                         EngineTest::name_of);

TEST_P(HandedWork, MakesALowerBound) {
  for (const char* name : {"new-thread", "pool"}) expect_bounds(name, "lower");
  if (GetParam().is_log()) return;  // which follows one process, and would log each poll
  for (const char* name : {"polled-pool", "process"}) expect_bounds(name, "lower");
}

TEST_P(HandedWork, IsNotSuspectedOfThreadsThatSleepOrDoTheSame) {
  for (const char* name : {"idle-pool", "peers"}) expect_bounds(name, nullptr);
}

TEST_P(HandedWork, IsNotSuspectedOfWhatAThreadDoesInARegionOfItsOwn) {
  expect_bounds("marked-pool", nullptr);
  expect_bounds("partly-marked-pool", "lower");
}

TEST(HandedWorkOfModels, IsNoExactFigureEither) {
  const Stat modelled = stat({"--function", "subject", "-e", "L1-dcache-loads",
                              program("handoff", "aarch64"), "new-thread"});
  EXPECT_EQ(modelled.run["bounds"]["counters.L1-dcache-loads"], "approximate");
}

}  // namespace
}  // namespace harness::test
