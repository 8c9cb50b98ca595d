// Judges what the cases of `init` left behind in the arm64 guest.
#include <gmock/gmock.h>

#include <map>
#include <nlohmann/json.hpp>

#include "harness/base/file.hpp"
#include "harness/base/text.hpp"
#include "tests/support/scratch.hpp"

namespace harness::test {
namespace {

using Json = nlohmann::json;
using testing::ContainsRegex;
using testing::HasSubstr;

constexpr double kLoop = 2 * 1'000'000 + 4;
constexpr double kLongLoop = 2 * 100'000'000.0;
constexpr double kFamily = 4 * 2 * 10'000'000.0;
/// What the C library may add to a workload for starting its threads and its children.
constexpr double kStartUp = 40'000;
/// What is left once a run with no work is taken off: interrupts, and threads that wait or do not.
constexpr double kSlack = 5'000;

std::string text(const std::string& file) {
  const std::optional<std::string> contents = read_file(build_path("guest/results/" + file));
  if (!contents) throw std::runtime_error("the guest left no " + file);
  return *contents;
}

int status(const std::string& name) { return std::stoi(text(name + ".status")); }

Json saved(const std::string& name) {
  EXPECT_EQ(status(name), 0) << text(name + ".txt");
  return Json::parse(text(name + ".json")).at("runs").at(0);
}

Json counter(const std::string& name, const std::string& event) {
  return saved(name).at("counters").at(event);
}

double value(const std::string& name, const std::string& event) {
  return counter(name, event).at("value");
}

std::string field(const Json& object, const char* key) { return object.value(key, ""); }

/// One column of the rows of a CSV report that are about `event`.
std::vector<double> column(const std::string& file, std::string_view event, size_t value_column) {
  std::vector<double> values;
  const std::string report = text(file);
  for (const std::string_view line : split(report, '\n')) {
    const std::vector<std::string_view> fields = split(line, ';');
    if (fields.size() > value_column + 2 && fields[value_column + 2] == event) {
      values.push_back(std::stod(std::string(fields[value_column])));
    }
  }
  return values;
}

void expect_unavailable(const Json& found, const std::string& reason, const std::string& remedy) {
  EXPECT_TRUE(found.at("value").is_null()) << found;
  EXPECT_EQ(field(found, "source"), "unavailable");
  EXPECT_THAT(field(found, "reason"), HasSubstr(reason));
  EXPECT_THAT(field(found, "remedy"), HasSubstr(remedy));
}

TEST(Guest, AutoChoosesThePmuAndCountsAKnownLoop) {
  EXPECT_EQ(field(saved("default"), "backend"), "perf");
  const Json instructions = counter("default", "instructions");
  EXPECT_NEAR(instructions.at("value"), kLoop, 4);
  EXPECT_EQ(field(instructions, "source"), "measured");
  EXPECT_THAT(field(instructions, "native_event"), HasSubstr("inst_retired"));
  // Under -icount shift=0 an instruction takes one cycle and one nanosecond.
  EXPECT_NEAR(value("default", "cycles"), kLoop, 4);
  EXPECT_GT(value("default", "task-clock"), kLoop);
}

TEST(Guest, EachBenchmarkOfASuiteCountsItsTimedPart) {
  // The no-ops of an iteration in tests/programs/suite.cpp, and the most that its loop adds.
  const std::map<std::string, std::pair<double, double>> expected = {
      {"ranged/iterations:1000", {100, 3}},
      {"repeated/iterations:1000/repeats:3", {100, 3}},
      {"threads/iterations:1000/threads:3", {100, 3}},
      {"by the clock", {100, 3}},
      {"keeps_running/iterations:1000", {200, 8}},
      {"batches/iterations:1000", {100, 1}},
      {"pauses/iterations:100", {1000, 20}},
      {"Fixture/method/x:1/y:2/iterations:1000", {300, 3}},
      {"generic<400>/iterations:1000", {400, 3}}};
  for (const char* name : {"suite", "suite_default"}) {
    const Json run = saved(name);
    EXPECT_EQ(field(run, "backend"), "perf");
    size_t found = 0;
    for (const Json& region : run.at("regions")) {
      const auto wanted = expected.find(region.at("name"));
      if (wanted == expected.end()) continue;
      ++found;
      const auto [nops, loop] = wanted->second;
      for (const char* event : {"instructions", "cycles"}) {
        const Json& counted = region.at("counters").at(event);
        EXPECT_EQ(field(counted, "source"), "measured") << region;
        EXPECT_NEAR(counted.at("per_item"), nops + loop / 2, loop / 2) << region;
      }
    }
    EXPECT_EQ(found, expected.size());
  }
}

TEST(Guest, ABenchmarkHasNoValueForAnEventThatFoundNoCounter) {
  const Json counters = saved("suite_crowded").at("regions").at(0).at("counters");
  EXPECT_NEAR(counters.at("copy0").at("per_item"), 102, 1);
  expect_unavailable(counters.at("copy9"), "could not get a counter", "fewer events");
}

TEST(Guest, RepeatedPinnedRunsEachGiveTheLoop) {
  const Json samples = counter("repeated", "instructions").at("samples");
  ASSERT_EQ(samples.size(), 3);
  for (const Json& sample : samples) EXPECT_NEAR(sample, kLoop, 4);
}

TEST(Guest, RawSysfsAndLibpfmNamesReachTheSameEvent) {
  const Json counters = saved("spellings").at("counters");
  ASSERT_EQ(counters.size(), 5);
  for (const Json& one : counters) EXPECT_NEAR(one.at("value"), kLoop, 4) << one;
  EXPECT_EQ(field(counters.at("INST_RETIRED"), "native_event"), "arm_ac53::INST_RETIRED");
}

TEST(Guest, EventsThatTheCoreLacksAreNotZero) {
  expect_unavailable(counter("absent", "cache-misses"), "no such event", "harness list");
  // The driver accepts any code, and these then count nothing.
  expect_unavailable(counter("absent", "L1D_CACHE_REFILL"), "does not implement", "harness list");
  expect_unavailable(counter("absent", "r3"), "does not implement", "harness list");
}

TEST(Guest, UserAndKernelCountsAddUp) {
  const double kernel = value("levels", "instructions:k");
  EXPECT_NEAR(value("levels", "instructions"), kLoop, 4);
  EXPECT_NEAR(value("levels", "instructions:u"), kLoop, 4);
  EXPECT_GT(kernel, 10'000);
  EXPECT_NEAR(value("levels", "instructions:uk"), kLoop + kernel, kernel / 50);
}

TEST(Guest, AGroupCountsTogether) {
  EXPECT_NEAR(value("group", "instructions"), kLoop, 4);
  EXPECT_GT(value("group", "page-faults"), 0);
  EXPECT_EQ(counter("group", "cycles").at("running_ns"),
            counter("group", "instructions").at("running_ns"));
  EXPECT_TRUE(saved("group").at("warnings").empty());
}

void expect_ten_scaled(const std::string& name) {
  const Json counters = saved(name).at("counters");
  ASSERT_EQ(counters.size(), 10);
  for (const Json& one : counters) {
    EXPECT_EQ(field(one, "source"), "scaled");
    EXPECT_NEAR(one.at("value"), kLongLoop, kLongLoop / 100);
    // Ten events take turns on six counters.
    EXPECT_NEAR(one.at("raw_value"), kLongLoop * 0.6, kLongLoop / 10);
  }
}

TEST(Guest, MultiplexedCountsAreScaled) { expect_ten_scaled("multiplexed"); }

TEST(Guest, AnOversizedGroupIsSplitWithAWarning) {
  expect_ten_scaled("oversized");
  EXPECT_THAT(saved("oversized").at("warnings").dump(), HasSubstr("more than the PMU can count"));
}

TEST(Guest, PinnedEventsBeyondTheSixCountersAreNotCounted) {
  const Json counters = saved("pinned").at("counters");
  int counted = 0;
  for (const Json& one : counters) {
    if (one.at("value").is_null()) {
      expect_unavailable(one, "pinned", "modifier D");
    } else {
      EXPECT_NEAR(one.at("value"), kLoop, 4);
      ++counted;
    }
  }
  EXPECT_EQ(counted, 6);
}

Json region_counter(const std::string& name, const std::string& event) {
  const Json regions = saved(name).at("regions");
  for (const Json& region : regions) {
    if (field(region, "name") == "twice") return region.at("counters").at(event);
  }
  throw std::runtime_error(name + " has no such region");
}

TEST(Guest, RegionsTakeOnlyTheCountersThatTheTotalsLeave) {
  const Json totals = saved("beside_regions").at("counters");
  ASSERT_EQ(totals.size(), 5);
  for (const Json& one : totals) EXPECT_EQ(field(one, "source"), "measured") << one;
  // Five calls of 2,000 instructions.
  EXPECT_NEAR(region_counter("beside_regions", "copy0").at("value"), 10'000, 20);
  expect_unavailable(region_counter("beside_regions", "copy1"), "totals", "--backend probe");
}

TEST(Guest, OnAFullPmuTheFirstEventIsStillMeasuredInBoth) {
  EXPECT_EQ(field(counter("crowded_regions", "cycles"), "source"), "measured");
  EXPECT_NEAR(region_counter("crowded_regions", "cycles").at("value"), 10'000, 20);
}

TEST(Guest, ThreadsAndChildrenAreCounted) {
  EXPECT_NEAR(value("family", "instructions") - value("family_start", "instructions"), kFamily,
              kSlack);
}

TEST(Guest, AttachingCountsOldAndNewThreads) {
  EXPECT_NEAR(value("attached", "instructions"), kFamily + kStartUp / 2, kStartUp / 2);
}

TEST(Guest, IntervalsAddUpToTheWhole) {
  const std::vector<double> counts = column("intervals.csv", "instructions", 1);
  // 100 million instructions take a tenth of a second.
  ASSERT_THAT(counts.size(), testing::AllOf(testing::Ge(10), testing::Le(13)));
  double sum = 0;
  for (const double count : counts) sum += count;
  EXPECT_EQ(sum, value("intervals", "instructions"));
  EXPECT_NEAR(sum - value("alone_start", "instructions"), 100'000'000, kSlack);
}

TEST(Guest, TracepointsCount) {
  EXPECT_EQ(value("tracepoints", "syscalls:sys_enter_clock_nanosleep"), 25);
  EXPECT_GE(value("tracepoints", "sched:sched_switch"), 25);
}

TEST(Guest, PerfAgreesWithinOnePerCent) {
  const auto expect_agreement = [](double ours, const std::string& file, const char* event) {
    const double theirs = column(file, event, 0).at(0);
    EXPECT_NEAR(ours, theirs, theirs / 100) << file << " " << event;
  };
  expect_agreement(value("default", "instructions"), "perf_loop.csv", "instructions:u");
  expect_agreement(value("family", "instructions"), "perf_family.csv", "instructions:u");
  for (const char* event : {"instructions:u", "cycles:u"}) {
    expect_agreement(value("real", event), "perf_real.csv", event);
  }
}

TEST(Guest, ParanoidLevelTwoLeavesUserCode) {
  EXPECT_NEAR(value("paranoid2", "instructions"), kLoop, 4);
  EXPECT_GT(value("paranoid2", "task-clock"), kLoop);
  EXPECT_THAT(field(counter("paranoid2", "page-faults"), "note"), HasSubstr("user code only"));
  for (const char* event : {"instructions:k", "context-switches"}) {
    expect_unavailable(counter("paranoid2", event), "paranoid is 2", "perf_event_paranoid=1");
  }
  EXPECT_THAT(text("doctor2.txt"), HasSubstr("kernel.perf_event_paranoid=1"));
}

TEST(Guest, ParanoidLevelThreeFailsWithTheRemedy) {
  EXPECT_EQ(status("paranoid3"), 125);
  EXPECT_THAT(text("paranoid3.txt"), HasSubstr("perf_event_paranoid is 3"));
  EXPECT_THAT(text("paranoid3.txt"), HasSubstr("sudo sysctl kernel.perf_event_paranoid=2"));
  EXPECT_THAT(text("doctor3.txt"), HasSubstr("sudo sysctl kernel.perf_event_paranoid=2"));
}

TEST(Guest, AnotherUsersProcessIsRefusedInOneLine) {
  EXPECT_EQ(status("foreign"), 125);
  EXPECT_THAT(text("foreign.txt"), testing::MatchesRegex("[^\n]*another user[^\n]*\n"));
}

TEST(Guest, ASetUserIdProgramIsNotCountedAsZero) {
  EXPECT_EQ(status("setuid"), 125);
  EXPECT_THAT(text("setuid.txt"), HasSubstr("changes user"));
}

TEST(Guest, ASetUserIdChildMakesTheRunIncomplete) {
  EXPECT_FALSE(saved("setuid_child").at("complete"));
  EXPECT_EQ(saved("setuid_child").at("bounds").at("counters.instructions"), "lower");
  EXPECT_TRUE(saved("family").at("complete"));
}

TEST(Guest, DoctorAndListSeeThePmu) {
  EXPECT_THAT(text("doctor.txt"), ContainsRegex("PMU[^\n]*known loop was counted right"));
  EXPECT_THAT(text("doctor.txt"), HasSubstr("Cortex A53"));
  EXPECT_THAT(text("list.txt"), HasSubstr("armv8_pmuv3/inst_retired/"));
  EXPECT_THAT(text("list.txt"), HasSubstr("L1D_CACHE_REFILL"));
}

}  // namespace
}  // namespace harness::test
