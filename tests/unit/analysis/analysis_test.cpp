#include <gmock/gmock.h>

#include "harness/analysis/compare/metrics.hpp"
#include "harness/analysis/repeats.hpp"
#include "harness/analysis/statistics.hpp"

namespace harness {
namespace {

using testing::ElementsAre;

Counter measured(const std::string& name, uint64_t value) {
  return counted(name, value, Source::Measured);
}

TEST(Statistics, MeanAndSampleDeviation) {
  const std::vector<double> samples = {1, 3, 5};
  EXPECT_EQ(mean(samples), 3);
  EXPECT_EQ(standard_deviation(samples), 2);  // sqrt((4 + 0 + 4) / 2)
  EXPECT_EQ(standard_deviation(std::vector<double>{1}), std::nullopt);
}

TEST(Statistics, EqualLargeCountsStayExact) {
  const std::vector<double> samples(1001, 0x1p53 - 1);
  EXPECT_EQ(mean(samples), 0x1p53 - 1);
  EXPECT_EQ(standard_deviation(samples), 0);
}

TEST(Repeats, AreAsWeakAsTheWeakest) {
  std::vector<harness::Run> runs(3, {.exit_status = 0});
  runs[0].counters = {measured("a", 10), {.name = "b", .reason = "never ran"}};
  runs[1].counters = {counted("a", 20, Source::Scaled), measured("b", 4)};
  runs[2].counters = {measured("a", 30), measured("b", 8)};
  runs[1].exit_status = 3;
  mark_incomplete(runs[2], "lost some");

  const harness::Run merged = merge_repeats(runs);
  EXPECT_EQ(merged.counters[0].value, 20);
  EXPECT_EQ(merged.counters[0].deviation, 10);
  EXPECT_EQ(merged.counters[0].source, Source::Scaled);
  EXPECT_THAT(merged.counters[1].samples, ElementsAre(4, 8)) << "a missed run is not a 0";
  EXPECT_EQ(merged.counters[1].note, "counted in only 2 of 3 runs");
  EXPECT_EQ(merged.exit_status, 3);
  EXPECT_FALSE(merged.complete);
  EXPECT_THAT(merged.warnings, testing::Contains("lost some"));
}

TEST(Repeats, OfAFrameworkKeepTheCostPerItemWhateverItsIterations) {
  std::vector<harness::Run> runs;
  for (const uint64_t items : {100U, 1001U}) {
    runs.push_back({.regions = {{.calls = 1,
                                 .outermost = 1,
                                 .items = items,
                                 .item_calls = 1,
                                 .counters = {counted("instructions", 33 * items, Source::Exact)},
                                 .functions = {{"f", 33 * items}}}},
                    .engine = {{fact::kFramework, "Catch2"}}});
  }
  const Region merged = merge_repeats(runs).regions.at(0);
  EXPECT_EQ(per_item(merged, merged.counters.at(0)), 33);
  EXPECT_EQ(merged.counters.at(0).deviation, 0);
  EXPECT_EQ(merged.functions, (Sums{{"f", 33 * merged.items}}));
}

std::string metric_of_first(const std::vector<Counter>& counters) {
  const std::optional<Metric> metric = derive_metric(counters.front(), counters, 4e9);
  return metric ? testing::PrintToString(metric->value) + " " + metric->unit : "none";
}

TEST(Metrics, FromTheirInputs) {
  const Counter clock = counted("task-clock", 2'000'000'000, Source::Measured, "ns");
  EXPECT_EQ(metric_of_first({measured("instructions", 300), measured("cpu-cycles", 200)}),
            "1.5 insn per cycle");
  EXPECT_EQ(metric_of_first({measured("branch-misses:u", 1), measured("branches:u", 8)}),
            "12.5 of all branches");
  EXPECT_EQ(metric_of_first({measured("cycles", 5'000'000'000), clock}), "2.5 GHz");
  EXPECT_EQ(metric_of_first({measured("page-faults", 3000), clock}), "1.5 K/sec");
  EXPECT_EQ(metric_of_first({clock}), "0.5 CPUs utilized");
}

TEST(Metrics, NoneFromMissingUnlikeOrZeroInputs) {
  const Counter instructions = measured("instructions", 300);
  EXPECT_EQ(metric_of_first({instructions, unsupported("cycles", "no PMU", "")}), "none");
  EXPECT_EQ(metric_of_first({instructions, measured("cycles:k", 200)}), "none");
  EXPECT_EQ(metric_of_first({instructions, measured("cycles", 0)}), "none");
}

}  // namespace
}  // namespace harness
