// A fatal signal names its place, and a program that QEMU runs differently has no exact count.

#include <csignal>

#include "tests/support/stat.hpp"

namespace harness::test {
namespace {

class FatalSignal : public EngineTest {
 protected:
  void expect_place(const char* name, int signal, const std::string& pattern) const {
    const Stat died = measure({own("troubles"), name});
    EXPECT_EQ(died.status, 128 + signal) << name;
    EXPECT_THAT(died.warnings(), testing::ContainsRegex(" came from 0x[0-9a-f]+ " + pattern));
  }
};
INSTANTIATE_TEST_SUITE_P(On, FatalSignal, testing::ValuesIn(all_engines()), EngineTest::name_of);

// The lines are those of the #line directives in troubles.c.
TEST_P(FatalSignal, NamesItsInstructionAndPlace) {
  expect_place("undefined", SIGILL,
               R"(\('(ud2|udf #(0x)?7|unimp)', troubles.c:10[246]\) in runs_undefined of)");
  const std::string store = R"(\('(movl|str|sw) [^']*', troubles.c:200\).* in stores of)";
  expect_place("null_pointer", SIGSEGV, store);
  expect_place("beyond_file", SIGBUS, store);
  if (GetParam().target != "x86_64") return;  // the others do not trap
  expect_place("by_zero", SIGFPE, R"(\('idivl %esi', troubles.c:300\) in divides of)");
}

TEST_P(FatalSignal, ThatWasSentHasNoInstructionToBlame) {
  for (const char* name : {"raised", "aborts"}) {
    EXPECT_THAT(
        measure({own("troubles"), name}).warnings(),
        testing::Not(testing::AnyOf(testing::HasSubstr("came from"), testing::HasSubstr("QEMU"))));
  }
}

class Divergence : public EngineTest {};
INSTANTIATE_TEST_SUITE_P(On, Divergence, testing::ValuesIn(plugin_engines()), EngineTest::name_of);

// The program's own status tells whether this QEMU ran it as Linux does.
TEST_P(Divergence, LeavesNoExactCount) {
  for (const char* name :
       {"changed_code", "memory_limit", "last_signal", "failed_spawn", "robust_mutex", "traces"}) {
    const Stat ran = measure({own("troubles"), name});
    ASSERT_LE(ran.status, 1) << name;
    EXPECT_EQ(ran.run["complete"], ran.status == 0) << name;
    if (ran.status == 0) continue;
    EXPECT_EQ(ran.run["bounds"]["counters.instructions"], "approximate") << name;
    EXPECT_THAT(ran.warnings(), testing::HasSubstr("QEMU did not run the program as Linux"));
  }
}

TEST_P(Divergence, IsNotSuspectedOfWhatWorks) {
  for (const char* name : {"unchanged_code", "good_spawn", "wiped_on_fork"}) {
    const Stat ran = measure({own("troubles"), name});
    EXPECT_EQ(ran.status, 0) << name;
    EXPECT_EQ(ran.run["complete"], true) << name << ran.warnings();
  }
}

TEST(DivergenceInTheLog, LeavesNoExactCount) {
  for (const char* name : {"changed_code", "memory_limit", "last_signal", "traces"}) {
    const Stat ran = stat({"--backend", "qemu-log", program("troubles", "aarch64"), name});
    EXPECT_EQ(ran.run["bounds"]["counters.instructions"], "approximate") << name;
  }
}

Stat stores_of(const char* function) {
  return stat({"--function", function, "-e", "L1-dcache-stores,L1-dcache-store-misses",
               program("troubles", "aarch64"), function});
}

TEST(BulkStores, OfMemsetMissOnceInEachLine) {
  const Stat cleared = stores_of("clears_by_library");
  EXPECT_NEAR(static_cast<double>(cleared.count("L1-dcache-store-misses")), (1 << 20) / 64.0, 2);
  EXPECT_TRUE(cleared.run["bounds"].empty()) << cleared.warnings();
}

TEST(BulkStores, AtAnUnknownAddressMakeALowerBound) {
  EXPECT_EQ(stores_of("clears_by_hand").run["bounds"]["counters.L1-dcache-stores"], "lower");
}

class MemoryCopyInstructions : public EngineTest {};
INSTANTIATE_TEST_SUITE_P(On, MemoryCopyInstructions,
                         testing::Values(Engine{"qemu10", "aarch64", "qemu", "HARNESS_TEST_QEMU"},
                                         Engine{"qemu10_log", "aarch64", "qemu-log",
                                                "HARNESS_TEST_QEMU"}),
                         EngineTest::name_of);

TEST_P(MemoryCopyInstructions, MakeALowerBoundWhereTheyRan) {
  const Arguments command = {"--cpu", "max", own("troubles"), "clears_by_cpu"};
  const Stat inside = measure(Arguments{"--function", "clears_by_cpu"} + command);
  EXPECT_EQ(inside.run["bounds"]["counters.instructions"], "lower");
  const Stat outside = measure(Arguments{"--function", "setrlimit"} + command);
  EXPECT_TRUE(outside.run["bounds"]["counters.instructions"].is_null());
  EXPECT_EQ(outside.run["bounds"]["whole_program.instructions"], "lower");
}

}  // namespace
}  // namespace harness::test
