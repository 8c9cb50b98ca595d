#include "harness/measure/compare/schedule.hpp"

#include "tests/unit/measure/compare/made_up_host.hpp"

namespace harness::measure {
namespace {

using testing::ElementsAre;

TEST(ForEachEntry, AnEntryThatThrowsFailsAloneAndIsStillReported) {
  std::vector<Entry> entries = {{.label = "a"}, {.label = "b"}, {.label = "c"}};
  Status last;
  for_each_entry(
      {entries.data(), &entries[1], &entries[2]}, 2, "counting",
      [&](const Status& status) { last = status; },
      [](Entry& entry, const OnDetail&) {
        if (entry.label == "b") throw Error("no compiler", "install it");
        entry.run.backend = "done";
      });
  EXPECT_EQ(entries[0].run.backend + entries[2].run.backend, "donedone");
  EXPECT_THAT(entries[1].run.warnings, ElementsAre("no compiler; install it"));
  EXPECT_EQ(last.done, 3U);
  EXPECT_TRUE(last.running.empty());
}

/// The repeats of each round, for a program whose time is `mean` give or take 100 ns, under
/// a limit of 1,000 ns.
std::vector<int> rounds_for(double mean, int repeats = 5) {
  CompareRequest compare{.common = {.repeats = repeats}};
  compare.gate.limits = {parse_limit("time=1000ns")};
  std::vector<Entry> entries = {{.label = "a"}};
  std::vector<int> rounds;
  time_until_settled(compare, entries, {entries.data()}, {}, [&](Entry& entry) {
    const auto count = static_cast<size_t>(rounds.emplace_back(entry.request.repeats));
    entry.run = {.label = "a", .exit_status = 0, .repeats = count};
    std::vector<double> samples(count % 2, mean);
    while (samples.size() < count) samples.insert(samples.end(), {mean - 100, mean + 100});
    entry.run.times = {{.name = "elapsed",
                        .value = mean,
                        .source = Source::Measured,
                        .unit = "ns",
                        .samples = samples}};
  });
  return rounds;
}

// Half the 95% interval is t * s / sqrt(n): 124 ns for 5 runs, 48 for 20 and 22 for 80.
TEST(TimeUntilSettled, RepeatsGrowOnlyWhileTheIntervalHoldsTheLimit) {
  EXPECT_THAT(rounds_for(800), ElementsAre(5));
  EXPECT_THAT(rounds_for(940), ElementsAre(5, 20));
  EXPECT_THAT(rounds_for(1000), ElementsAre(5, 20, 80));
  EXPECT_THAT(rounds_for(1000, 1), ElementsAre(1));
}

TEST(KeepWhatIsMeasured, AnInterruptLeavesNoUnfinishedRunComplete) {
  const harness::Run counts{.counters = {counted("instructions", 7, Source::Exact)}};
  std::vector<Entry> entries = {{.is_done = true, .origin = "base.json", .run = counts}, {}};
  EXPECT_FALSE(keep_what_is_measured(entries));
  entries.push_back({.run = counts});
  EXPECT_TRUE(keep_what_is_measured(entries));
  EXPECT_TRUE(entries[0].run.complete);
  EXPECT_FALSE(entries[1].run.complete);
  EXPECT_FALSE(entries[2].run.complete);
  EXPECT_EQ(entries[2].run.counters.size(), 1U);
}

}  // namespace
}  // namespace harness::measure
