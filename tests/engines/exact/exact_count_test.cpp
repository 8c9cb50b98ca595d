// The counting rule, on programs whose counts are known by construction.

#include <csignal>

#include "tests/support/stat.hpp"

namespace harness::test {
namespace {

using testing::HasSubstr;

class ExactCount : public EngineTest {};
INSTANTIATE_TEST_SUITE_P(On, ExactCount, testing::ValuesIn(all_engines()), EngineTest::name_of);

TEST_P(ExactCount, KnownLoop) {
  const Stat loop = measure({own("loop")});
  EXPECT_EQ(loop.status, 0);
  EXPECT_EQ(loop.count(), GetParam().target == "armv7" ? 4004 : 2004);
  EXPECT_EQ(loop.count("branches"), 1000);
  EXPECT_EQ(loop.run["counters"]["instructions"]["source"], "exact");
  EXPECT_EQ(loop.run["target"], GetParam().target);
  if (GetParam().is_native()) {
    EXPECT_EQ(loop.run["engine"]["name"], "native");
  } else {
    EXPECT_EQ(loop.run["engine"]["method"], GetParam().is_log() ? "log" : "plugin");
  }
  EXPECT_EQ(loop.run["complete"], true);
  EXPECT_EQ(loop.warnings(), "[]");
}

TEST_P(ExactCount, EveryKindOfLinking) {
  for (const char* kind : {"static", "dynamic", "pie", "stripped"}) {
    EXPECT_EQ(spins({own(kind), "once"}), 1) << kind;
  }
}

TEST_P(ExactCount, RepeatsExactly) {
  const int repeats = GetParam().is_log() ? 2 : 20;
  const Stat repeated = measure({"-r", std::to_string(repeats), own("pie"), "once", "10"});
  EXPECT_THAT(repeated.run["counters"]["instructions"]["samples"].get<std::vector<int64_t>>(),
              testing::ElementsAreArray(
                  std::vector<int64_t>(repeats, measure({own("pie"), "once", "10"}).count())));
  EXPECT_EQ(repeated.run["engine"]["address_layout"], "fixed");
  EXPECT_TRUE(repeated.run["engine"].contains("seed"));
  EXPECT_TRUE(repeated.run["engine"].contains("cpu"));
  EXPECT_FALSE(repeated.run.contains("may_vary"));
}

TEST_P(ExactCount, SurvivesDeathBySignal) {
  for (const auto& [scenario, signal] : {std::pair("is-killed", SIGKILL), {"aborts", SIGABRT}}) {
    EXPECT_EQ(spins({own("static"), scenario}), 1) << scenario;
    const Stat killed = measure({own("static"), scenario, "10"});
    EXPECT_EQ(killed.status, 128 + signal);
    EXPECT_EQ(killed.run["exit_status"], 128 + signal);
    EXPECT_FALSE(killed.run.contains("bounds")) << "it died in a system call, between blocks";
  }
}

TEST_P(ExactCount, AHandledFaultIsExactOrSaidToBeABound) {
  const Stat recovered = measure({own("static"), "recovers", "10"});
  EXPECT_EQ(recovered.status, 0);
  if (GetParam().is_native()) {
    EXPECT_EQ(recovered.warnings(), "[]");
    EXPECT_FALSE(recovered.run.contains("bounds"));
    return;
  }
  EXPECT_EQ(recovered.run["bounds"]["counters.instructions"], "upper");
  EXPECT_THAT(recovered.warnings(), HasSubstr("not exact"));
}

TEST_P(ExactCount, TimerSignalsLeaveItExact) {
  const Stat interrupted = measure({"--function", "spin", own("static"), "is-interrupted", "100"});
  EXPECT_EQ(interrupted.count(), std::stoll(interrupted.out) * 201);
  EXPECT_EQ(interrupted.run["complete"], true);
}

TEST_P(ExactCount, ThreadsLoseNothingAndMayVary) {
  const int64_t turns = GetParam().is_log() ? 200 : 200000;
  const Stat threads =
      measure({"--function", "spin", own("static"), "threads", std::to_string(turns)});
  EXPECT_EQ(threads.count(), 200 * (2 * turns + 1));
  EXPECT_EQ(threads.run["may_vary"], true);
  EXPECT_EQ(threads.run["complete"], true);
  EXPECT_THAT(threads.warnings(), HasSubstr("may vary"));
}

TEST_P(ExactCount, AThreadThatEndsInTheFunctionDoesNotLeaveTheNextInIt) {
  const auto count = [&](const std::string& turns) {
    return measure({"--function", "end_thread", own("static"), "follows-thread", turns}).count();
  };
  const int64_t few = count("1");
  EXPECT_THAT(few, testing::AllOf(testing::Gt(0), testing::Lt(40)));  // two wrappers of one call
  EXPECT_EQ(count("1000"), few);
}

TEST_P(ExactCount, NeverShowsTheEmulatorsOwnCosts) {
  const Stat loop = measure({own("loop")});
  for (const char* event : {"task-clock", "page-faults", "context-switches", "cycles"}) {
    const auto& counter = loop.run["counters"][event];
    EXPECT_TRUE(counter["value"].is_null()) << event;
    EXPECT_EQ(counter["source"], "unavailable");
    EXPECT_TRUE(counter.contains("reason") && counter.contains("remedy"));
  }
  EXPECT_FALSE(loop.run.contains("times"));
}

class HardCase : public BackendTest {
 protected:
  static Stat measure_x86(const std::string& name) { return measure({program(name, "x86_64")}); }
};
INSTANTIATE_TEST_SUITE_P(On, HardCase, testing::Values("native", "qemu", "qemu-log"));

TEST_P(HardCase, RepCountsOnce) {
  EXPECT_EQ(measure_x86("rep").count(), 7);
  EXPECT_EQ(measure_x86("strings").count(), 1405);
}

TEST_P(HardCase, RepCountsOnceWhenSignalsInterruptIt) {
  const Stat fills = measure({"--function", "fill", program("static", "x86_64"), "fills", "4096"});
  EXPECT_EQ(fills.count(), std::stoll(fills.out) * 4);
}

TEST_P(HardCase, SelfModifyingCode) {
  const Stat modified = measure_x86("smc");
  EXPECT_EQ(modified.status, 210);
  EXPECT_EQ(modified.count(), 144);
  EXPECT_EQ(modified.count("branches"), 20);
  EXPECT_EQ(modified.run["complete"], true);
}

TEST_P(HardCase, InstructionsAcrossPages) {
  const Stat pages = measure_x86("pages");
  EXPECT_EQ(pages.count(), 20094);
  EXPECT_EQ(pages.count("branches"), 50);
}

TEST_P(HardCase, AtomicsThatTheEmulatorRestarts) {
  EXPECT_EQ(measure({"--function", "add_across", program("static", "x86_64"), "adds-across", "500"})
                .count(),
            4 * 500 + 1);
}

TEST_P(HardCase, FaultInsideABlockIsExactOrAnUpperBound) {
  const Stat fault = measure_x86("fault");
  EXPECT_EQ(fault.status, 128 + SIGSEGV);
  if (is_native()) {
    EXPECT_EQ(fault.count(), 2002) << "the instruction that faults does not retire";
    EXPECT_FALSE(fault.run.contains("bounds"));
    return;
  }
  EXPECT_THAT(fault.count(), testing::AllOf(testing::Ge(2002), testing::Le(2054)));
  EXPECT_EQ(fault.run["bounds"]["counters.instructions"], "upper");
  EXPECT_EQ(fault.run["complete"], false);
  EXPECT_THAT(fault.err, HasSubstr("upper bound"));
  EXPECT_THAT(fault.warnings(), HasSubstr("up to 53 instructions too high"));
}

TEST(Interworking, ArmAndThumbTogether) {
  for (const char* backend : {"qemu", "qemu-log"}) {
    const auto measure = [&](const Arguments& options) {
      return stat(options + Arguments{"--backend", backend, program("interwork", "armv7")});
    };
    const Stat whole = measure({});
    EXPECT_EQ(whole.count(), 1004);
    EXPECT_EQ(whole.count("branches"), 800);
    EXPECT_EQ(measure({"--function", "thumb_outer"}).count(), 700);
    EXPECT_EQ(measure({"--function", "arm_veneer"}).count(), 200);
  }
}

class FastCount : public BackendTest {};
INSTANTIATE_TEST_SUITE_P(On, FastCount, testing::Values("native", "qemu"));

TEST_P(FastCount, RepIterationsAreACounterOfTheirOwn) {
  EXPECT_EQ(measure({program("rep", "x86_64")}).count("rep-iterations"), 1000);
  EXPECT_EQ(measure({"-e", "rep-iterations", program("strings", "x86_64")}).count("rep-iterations"),
            6200);
}

TEST_P(FastCount, FourBusyThreadsCountInFull) {
  const Stat threads = measure({"--clean-env", program("threads", "x86_64")});
  constexpr int64_t kLoops = 1'600'000'000;
  EXPECT_THAT(threads.count(), testing::AllOf(testing::Gt(kLoops), testing::Lt(kLoops + 500'000)));
}

TEST_P(FastCount, ACleanEnvironmentMakesItIndependentOfTheCaller) {
  const Arguments command = {program("pie", "x86_64"), "once", "10"};
  const Arguments larger = {"env", "ONE_MORE=variable"};
  EXPECT_NE(measure(command).count(), measure(command, larger).count());
  const Stat clean = measure(Arguments{"--clean-env"} + command);
  EXPECT_EQ(clean.count(), measure(Arguments{"--clean-env"} + command, larger).count());
  EXPECT_EQ(clean.run["engine"]["environment"], "clean");
}

TEST(TheLog, AgreesWithThePluginOnDynamicPrograms) {
  for (const std::string& target : kTargets) {
    const Arguments command = {program("functions-short", target), "catches", "10"};
    const Stat plugin = stat(Arguments{"--backend", "qemu"} + command);
    const Stat log = stat(Arguments{"--backend", "qemu-log"} + command);
    // From 8.1 on, QEMU places a 64-bit program's libraries among its own, and so beside the
    // plugin. Where they fall decides how the loader aligns them, and in which order it searches
    // them.
    const std::string version = plugin.run["engine"]["version"];
    const double slack = version.starts_with("7.") || target == "armv7" ? 0 : 100;
    for (const char* event : {"instructions", "branches"}) {
      EXPECT_NEAR(log.count(event), plugin.count(event), slack) << target << " " << event;
    }
  }
}

}  // namespace
}  // namespace harness::test
