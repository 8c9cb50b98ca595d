// Regions under `harness stat`. The programs are stripped.

#include <csignal>
#include <filesystem>

#include "harness/base/file.hpp"
#include "harness/result/target.hpp"
#include "tests/support/scratch.hpp"
#include "tests/support/stat.hpp"

namespace harness::test {
namespace {

using testing::ContainsRegex;
using testing::HasSubstr;

Stat with_perf(const Arguments& arguments) {
  return stat(Arguments{"--backend", "perf"} + arguments);
}
std::string host_regions() { return program("regions", std::string(host_target()->name)); }

void expect_plain_counts(const Stat& ran) {
  EXPECT_EQ(instructions(ran, "empty")["value"], 0);
  auto loop = instructions(ran, "loop");
  EXPECT_EQ(ran.region("loop")["calls"], 2);
  EXPECT_EQ(loop["source"], "exact");
  EXPECT_EQ(loop["value"], 201 + 401);
  EXPECT_EQ(loop["min"], 201);
  EXPECT_EQ(loop["mean"], 301);
  EXPECT_EQ(loop["max"], 401);
  EXPECT_EQ(ran.region("loop")["counters"]["branches"]["value"], 300);
  EXPECT_EQ(instructions(ran, "inner \"50%\", é")["value"], 15);
  EXPECT_EQ(instructions(ran, "outer")["value"], 11 + 15);
  EXPECT_GE(instructions(ran, "outer")["raw_value"], 11 + 15 + 4) << "the four markers at least";
  EXPECT_TRUE(ran.region("loop")["counters"]["cycles"]["value"].is_null());
  EXPECT_EQ(ran.warnings(), "[]");
}

class ExactRegions : public EngineTest {};
INSTANTIATE_TEST_SUITE_P(On, ExactRegions, testing::ValuesIn(all_engines()), EngineTest::name_of);

TEST_P(ExactRegions, CountOnlyTheProgramsOwnInstructions) {
  const Stat ran = measure({own("regions"), "plain"});
  expect_plain_counts(ran);
  EXPECT_EQ(ran.region("work")["items"], 30);
  EXPECT_EQ(instructions(ran, "work")["per_item"], 2.1);
  EXPECT_THAT(ran.err, testing::Not(HasSubstr("regions of"))) << "the program's own table";
}

TEST_P(ExactRegions, RecursionCountsEachCallAndEachInstructionOnce) {
  const Stat ran = measure({own("regions"), "recurses"});
  EXPECT_EQ(ran.region("recursive")["calls"], 5);
  EXPECT_EQ(ran.region("recursive")["outermost_calls"], 1);
  // Five loops, and a few instructions for each call.
  EXPECT_NEAR(instructions(ran, "recursive")["value"], 5 * 401 + 50, 50);
}

TEST_P(ExactRegions, ThreadsAreMerged) {
  const Stat ran = measure({own("regions"), "threads"});
  EXPECT_EQ(ran.region("work")["calls"], 4);
  EXPECT_EQ(ran.region("work")["threads"], 4);
  EXPECT_EQ(instructions(ran, "work")["value"], 4 * 21);
}

TEST_P(ExactRegions, ANewThreadInheritsNothingFromOneThatHasEnded) {
  const Stat ran = measure({own("regions"), "threads-in-turn"});
  EXPECT_EQ(ran.region("work")["threads"], 3);
  EXPECT_EQ(instructions(ran, "work")["value"], 3 * 21);
  EXPECT_EQ(ran.region("handed")["calls"], 0);
}

TEST_P(ExactRegions, ForkDoublesNothing) {
  const Stat ran = measure({own("regions"), "forks"});
  EXPECT_EQ(ran.run["complete"], !GetParam().is_log());
  EXPECT_EQ(instructions(ran, "work")["value"], (GetParam().is_log() ? 1 : 3) * 21);
  EXPECT_EQ(ran.region("around")["calls"], GetParam().is_log() ? 0 : 1);
}

TEST_P(ExactRegions, MismatchesAreReportedAndSpoilNothing) {
  const Stat ran = measure({own("regions"), "mismatches"});
  EXPECT_EQ(instructions(ran, "outer")["value"], 11);
  EXPECT_EQ(instructions(ran, "work")["value"], 21);
  EXPECT_TRUE(instructions(ran, "unclosed")["value"].is_null());
  EXPECT_EQ(ran.run["complete"], false);
  EXPECT_THAT(ran.warnings(), HasSubstr("'unclosed' was begun but not ended"));
  EXPECT_THAT(ran.warnings(), HasSubstr("'stray' was ended but not begun"));
}

TEST_P(ExactRegions, SurviveAKill) {
  const Stat ran = measure({own("regions"), "is-killed"});
  EXPECT_EQ(ran.status, 128 + SIGKILL);
  EXPECT_EQ(instructions(ran, "work")["value"], 21);
}

TEST_P(ExactRegions, InALibraryThatIsLoadedTwice) {
  const Stat ran = measure({own("regions"), "loads", own("region-library")});
  EXPECT_EQ(instructions(ran, "library")["value"], 2 * 41);
}

TEST_P(ExactRegions, InALibraryThatIsLoadedWhileAnotherThreadMapsAndOpens) {
  const Scratch scratch;
  const Stat ran = measure(
      {own("regions"), "loads-beside-thread", own("region-library"), scratch.path("rewritten")});
  EXPECT_EQ(instructions(ran, "library")["value"], 10 * 41);
  EXPECT_EQ(ran.run["complete"], true);
}

TEST_P(ExactRegions, InALibraryThatIsNamedFromAnotherFolder) {
  const std::string library = own("region-library");
  const Stat ran =
      measure({own("regions"), "loads-elsewhere", "./" + file_name(library), folder_of(library)});
  EXPECT_EQ(instructions(ran, "library")["value"], 2 * 41);
}

TEST_P(ExactRegions, ALibraryThatTheLogCannotTellFromAnotherIsNotGuessed) {
  const Scratch scratch;
  const std::string twin = scratch.path("twin");
  std::filesystem::copy_file(own("region-library"), twin);
  const Stat ran = measure({own("regions"), "loads-after-reading", own("region-library"), twin});
  EXPECT_EQ(ran.run["complete"], !GetParam().is_log());
  if (GetParam().is_log()) {
    EXPECT_THAT(ran.warnings(), HasSubstr("which library"));
  } else {
    EXPECT_EQ(instructions(ran, "library")["value"], 2 * 41);
  }
}

TEST_P(ExactRegions, TheEngineAnswersTheProgramsOwnCounters) {
  const Stat ran = measure({own("region-counters")});
  EXPECT_EQ(ran.out,
            GetParam().is_log()
                ? "instructions unavailable 0\nbranches unavailable 0\ncycles unavailable 0\n"
                : "instructions exact 302\nbranches exact 150\ncycles unavailable 0\n");
  EXPECT_EQ(ran.region("throws")["calls"], 2);
  EXPECT_EQ(ran.run["complete"], true);
}

TEST(Regions, ForkInsideRecursionDoublesNothing) {
  for (const char* backend : {has_native() ? "native" : "qemu", "qemu", "perf"}) {
    const Stat ran = stat({"--backend", backend, host_regions(), "forks-deep"});
    EXPECT_EQ(ran.region("deep")["calls"], 5) << backend;
    EXPECT_EQ(ran.region("deep")["outermost_calls"], 2) << backend;
    EXPECT_EQ(ran.run["complete"], true) << ran.err;
  }
}

TEST(Regions, AnItemCountIsTheProgramsWorkAndMustCoverEveryCall) {
  const Stat exact = stat({"--backend", "qemu", host_regions(), "counts-items"});
  EXPECT_GT(instructions(exact, "outer")["value"], 401);
  for (const Stat& ran : {exact, with_perf({host_regions(), "counts-items"})}) {
    EXPECT_THAT(ran.warnings(), HasSubstr("'some' has no cost per item"));
    EXPECT_THAT(ran.region("some").dump(), testing::Not(HasSubstr("per_item")));
    EXPECT_EQ(ran.region("outer")["calls"], 1) << "the end of a scope is that scope's";
    EXPECT_EQ(ran.region("unclosed")["calls"], 0);
  }
}

TEST(Regions, MarkersAloneAreEnoughInArmMode) {
  expect_plain_counts(stat({program("regions-arm", "armv7"), "plain"}));
}

TEST(Regions, AreTheSameWithoutOptimisation) {
  expect_plain_counts(
      stat({"--backend", "qemu", program("regions-unoptimised", "x86_64"), "plain"}));
}

TEST(Regions, StandUnderTheTotals) {
  const Arguments command = {"-e", "instructions", program("regions", "riscv64"), "plain"};
  EXPECT_THAT(
      stat(command).err,
      ContainsRegex(
          "instructions +exact\n\n +total +min +mean +max +per item\n(.|\n)*"
          " region work: 3 calls, 30 items\n +63 +instructions +exact +21 +21 +21 +2.10\n"));
  EXPECT_THAT(stat(Arguments{"-x,"} + command).err,
              HasSubstr("\n15,,\"instructions@inner \"\"50%\"\", é\",,100.00,,,exact\n"));
}

TEST(Regions, RepeatExactlyAndAreAveraged) {
  const Stat ran = stat({"-r", "5", program("regions", "riscv64"), "plain"});
  EXPECT_EQ(ran.run["counters"]["instructions"]["stddev"], 0);
  EXPECT_EQ(ran.region("loop")["calls"], 2);
  EXPECT_EQ(instructions(ran, "loop")["samples"], nlohmann::json({602, 602, 602, 602, 602}));
}

TEST(ProbedRegions, CountTheEventsThatStatIsAskedFor) {
  // A name of libpfm4's and a PMU's terms, neither of which the program could look up itself.
  for (const std::string event :
       {"page-faults", "perf::PERF_COUNT_SW_PAGE_FAULTS", "software/config=2,config1=0/"}) {
    const Stat ran = with_perf({"-e", event, host_regions(), "touches"});
    auto faults = ran.region("touch")["counters"][event];
    EXPECT_EQ(faults["value"], 100) << ran.err;
    EXPECT_EQ(faults["per_item"], 1);
    EXPECT_EQ(faults["source"], "measured");
    EXPECT_EQ(ran.run["engine"]["probe"], "read");
  }
}

TEST(ProbedRegions, AreGatheredFromEveryProcess) {
  const Stat ran = with_perf({"sh", "-c", R"("$0" forks; "$0" threads)", host_regions()});
  EXPECT_EQ(ran.region("work")["calls"], 3 + 4);
  EXPECT_EQ(ran.region("work")["items"], 70);
  EXPECT_GT(ran.region("around")["counters"]["time"]["value"], 0);
  EXPECT_EQ(ran.run["complete"], true);
}

TEST(ProbedRegions, ThatAreTooShortToTimeAreMentioned) {
  EXPECT_THAT(with_perf({"-r", "3", host_regions(), "plain"}).warnings(),
              HasSubstr("too short to time"));
}

TEST(ProbedRegions, SurviveAwkwardPrograms) {
  const std::string awkward = program("awkward", std::string(host_target()->name));
  const Stat ran = with_perf({"--timeout", "30", "-e", "page-faults", awkward});
  EXPECT_EQ(ran.status, 0) << ran.err;
  EXPECT_EQ(ran.region("cancelled")["calls"], 1);
  EXPECT_GT(ran.region("calloc")["calls"], 0);
  EXPECT_EQ(ran.out, "in a child: unavailable\nown pipe: intact\n");
}

TEST(ProbedRegions, ThatAreLostAreMentioned) {
  EXPECT_THAT(with_perf({host_regions(), "is-killed"}).warnings(), HasSubstr("made no report"));
}

}  // namespace
}  // namespace harness::test
