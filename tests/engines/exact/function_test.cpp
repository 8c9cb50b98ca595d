#include "tests/support/stat.hpp"

namespace harness::test {
namespace {

using testing::HasSubstr;

struct Cost {
  const char* function;
  int64_t instructions;
  int64_t calls;
};

// From the comments in calls.S.
const std::vector<Cost> kCosts = {
    {"leaf", 201 + 2 * 21 + 601 + 41, 5},
    {"caller", 51, 1},
    {"tail_caller", 603, 1},
    {"recursive", 8 * 5 - 1, 5},
    {"pointer_caller", 50, 1},
    {"runs_on", 5, 1},
    {"run_into", 3, 1},
    {"helper", 15, 1},
    {"helper.constprop.0", 15, 1},
    {"split", 5 + 4, 2},
};

void expect_cost(const Stat& measured, const Cost& cost) {
  SCOPED_TRACE(cost.function);
  EXPECT_EQ(measured.count(), cost.instructions);
  EXPECT_EQ(measured.run["functions"][0]["calls"], cost.calls);
  EXPECT_EQ(measured.run["functions"][0]["inclusive"]["instructions"], cost.instructions);
  EXPECT_EQ(measured.run["complete"], true);
}

class Function : public EngineTest {
 protected:
  /// Loading the shared C++ library takes seconds through the log.
  static std::string functions() {
    return own(GetParam().is_log() ? "functions-short" : "functions");
  }
};
INSTANTIATE_TEST_SUITE_P(On, Function, testing::ValuesIn(all_engines()), EngineTest::name_of);

TEST_P(Function, CountsAllThatItReaches) {
  for (const Cost& cost : kCosts) {
    expect_cost(measure({"--function", cost.function, own("calls")}), cost);
  }
}

TEST_P(Function, OfTheEntryPointIsTheWholeProgram) {
  const Stat start = measure({"--function", "_start", own("calls")});
  EXPECT_EQ(start.count(), measure({own("calls")}).count());
  EXPECT_EQ(start.run["whole_program"]["instructions"]["value"], start.count());
}

TEST_P(Function, EndsWhereverItsCallerResumes) {
  const std::vector<std::pair<std::string, double>> expected = {
      {"throws", 2},       {"catches", 3},      {"jumps_out", 1}, {"jumps_within", 2},
      {"is_signalled", 1}, {"is_abandoned", 0}, {"sorts", 1},     {"calls_handler", 1}};
  for (const auto& [name, calls] : expected) {
    EXPECT_EQ(spins({"--function", name, functions(), name}), calls) << name;
  }
}

TEST_P(Function, MayBeInALibrary) {
  EXPECT_EQ(spins({"--function", "qsort", functions(), "sorts"}), 1);
  expect_cost(measure({"--function", "library_work", functions(), "loads", "50", own("library")}),
              {"library_work", 2 * 101, 2});
}

TEST_P(Function, IsApproximateOnceStacksAreSwitched) {
  const Stat switched = measure({"--function", "yields", functions(), "switches_stacks", "1"});
  EXPECT_EQ(switched.run["bounds"]["counters.instructions"], "approximate");
  EXPECT_THAT(switched.warnings(), HasSubstr("switches stacks"));
}

class FunctionScope : public BackendTest {};
INSTANTIATE_TEST_SUITE_P(On, FunctionScope, testing::Values("native", "qemu"));

TEST_P(FunctionScope, IsApproximateWhereSeveralActivationsMightHaveCaught) {
  const Stat unsure =
      measure({"--function", "between", program("functions", "x86_64"), "evaluates", "1"});
  EXPECT_EQ(unsure.run["bounds"]["counters.instructions"], "approximate");
  EXPECT_EQ(unsure.run["bounds"]["functions.instructions"], "approximate");
}

TEST_P(FunctionScope, IncludesAProgramThatItStarts) {
  for (const char* target : {"x86_64", "aarch64"}) {
    const auto count = [&](const char* turns) {
      return measure({"--function", "replaces", program("static", "x86_64"), "replaces", "1",
                      program("static", target), "once", turns})
          .count();
    };
    EXPECT_EQ(count("3000") - count("1000"), 2 * 2000) << target;
  }
}

TEST(FunctionInArmMode, CountsAllThatItReaches) {
  for (const Cost& cost : kCosts) {
    expect_cost(stat({"--function", cost.function, program("calls-arm", "armv7")}), cost);
  }
}

Stat overload(const std::string& name) {
  return stat({"--function", name, program("functions", "x86_64"), "overloads", "100"});
}

TEST(FunctionName, MayBeSpelledAsCppHasIt) {
  for (const char* name : {"shapes::area(int)", "shapes::area( double )", "_ZN6shapes4areaEi",
                           "shapes::scale", "shapes::scale<int>"}) {
    EXPECT_EQ(overload(name).run["functions"][0]["calls"], 1) << name;
  }
  const Stat both = overload("shapes::area");
  EXPECT_EQ(both.run["functions"][0]["calls"], 2);
  EXPECT_THAT(both.warnings(), HasSubstr("names 2 functions"));
}

TEST(FunctionName, FindsTheCloneThatTheCompilerLeft) {
  ASSERT_THAT(run({"nm", program("functions", "x86_64")}).out,
              testing::ContainsRegex("specialised[a-z]*\\.(constprop|isra)"));
  EXPECT_GT(overload("specialised").count(), 201);
}

TEST(FunctionName, AbsentIsAnErrorBeforeTheRun) {
  expect_refusal(run_harness({"stat", "--function", "recursve", program("calls", "aarch64")}), 125,
                 {"no function 'recursve'", "did you mean 'recursive'?"});
}

TEST(FunctionName, AbsentIsAnErrorAfterARunThatMightHaveLoadedIt) {
  const Stat absent = overload("area");
  EXPECT_EQ(absent.status, 125);
  EXPECT_THAT(absent.err, HasSubstr("did you mean 'shapes::area'"));
  EXPECT_TRUE(absent.run["counters"]["instructions"]["value"].is_null());
}

TEST(FunctionName, NeverEnteredIsAnErrorAndNotZero) {
  const Stat unused = stat({"--function", "never_called", program("calls", "x86_64")});
  EXPECT_EQ(unused.status, 125);
  EXPECT_THAT(lines_of(unused.err).back(), HasSubstr("never entered"));
  EXPECT_TRUE(unused.run["counters"]["instructions"]["value"].is_null());
}

TEST(FunctionName, NeverEnteredIsTheReasonOfAModelledCounterToo) {
  const Stat unused =
      stat({"-e", "branch-misses", "--function", "never_called", program("calls", "x86_64")});
  EXPECT_EQ(unused.status, 125);
  EXPECT_THAT(unused.run["counters"]["branch-misses"].dump(), HasSubstr("never entered"));
}

TEST(FunctionName, NotReachedInTimeIsNotBlamedOnInlining) {
  const Stat stopped = stat(
      {"--function", "forks", "--timeout", "1", program("static", "x86_64"), "never-ends", "1"});
  EXPECT_EQ(stopped.status, 124);
  EXPECT_THAT(stopped.err, HasSubstr("not entered before counting stopped"));
}

TEST(FunctionName, SaysWhenAnotherFunctionHasTheSameCode) {
  const Stat merged = stat({"--function", "caller", program("calls", "x86_64")});
  EXPECT_THAT(merged.warnings(), HasSubstr("'twin' are the same code"));
  EXPECT_EQ(merged.run["bounds"]["counters.instructions"], "upper");
}

TEST(FunctionName, SaysWhenTheProgramIsStripped) {
  const Stat stripped = stat({"--function", "spin", program("stripped", "x86_64"), "once", "1"});
  EXPECT_EQ(stripped.status, 125);
  EXPECT_THAT(stripped.err, HasSubstr("is stripped"));
}

TEST(FunctionName, AnIndirectFunctionIsNotMistakenForItsResolver) {
  const Stat chosen = stat({"--function", "strcmp", program("static", "x86_64"), "once", "1"});
  EXPECT_EQ(chosen.status, 125);
  EXPECT_THAT(chosen.err, testing::AllOf(HasSubstr("IFUNC"), HasSubstr("'__strcmp_")));
}

}  // namespace
}  // namespace harness::test
