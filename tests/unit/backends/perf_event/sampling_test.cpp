// What a sampled event asks of the kernel.
#include "backends/perf_event/sampler.hpp"
#include "tests/unit/backends/perf_event/simulation.hpp"

namespace harness::perf_event {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

/// precise_ip on each CPU.
std::vector<unsigned> precision_given(Machine machine, const std::string& event) {
  Simulation simulation(std::move(machine));
  simulation.prepare(event);
  const std::vector<Handle> handles =
      open_for_sampling(simulation.sysfs, simulation.plan.events[0], events_of(event)[0].modifiers,
                        {}, 1000, kProgram);
  std::vector<unsigned> levels(handles.size(), 9);
  for (const Handle& handle : handles) {
    const SimulatedKernel::Event& opened = simulation.kernel.events.at(handle.get());
    levels.at(static_cast<size_t>(opened.cpu)) =
        static_cast<unsigned>(opened.attributes.precise_ip);
  }
  return levels;
}

Machine with_pebs() {
  Machine machine = hybrid_intel();
  machine.cores[0].max_precise = 3;
  machine.cores[1].max_precise = 2;
  return machine;
}

TEST(Sampling, EachPAsksForOneMoreLevelOfPrecision) {
  EXPECT_THAT(precision_given(with_pebs(), "cycles"), ElementsAre(0, 0, 0, 0));
  EXPECT_THAT(precision_given(with_pebs(), "cycles:p"), ElementsAre(1, 1, 1, 1));
  EXPECT_THAT(precision_given(with_pebs(), "cycles:upp"), ElementsAre(2, 2, 2, 2));
}

TEST(Sampling, CapitalPTakesTheMostThatEachCoreTypeHas) {
  EXPECT_THAT(precision_given(with_pebs(), "cycles:P"), ElementsAre(3, 3, 2, 2));
  EXPECT_THAT(precision_given(intel(), "cycles:P"), ElementsAre(0, 0, 0, 0));
}

TEST(Sampling, APrecisionThatCannotBeHadIsRefused) {
  EXPECT_THAT(error_of([] { precision_given(with_pebs(), "cycles:ppp"); }), HasSubstr("precisely"));
  EXPECT_THAT(error_of([] { precision_given(big_little(), "cycles:p"); }), HasSubstr("precisely"));
}

TEST(Sampling, ABufferHasTheSameSizeWithAnyPages) {
  constexpr uint64_t kKiB = 1024;
  for (const uint64_t page : {4 * kKiB, 16 * kKiB, 64 * kKiB}) {
    EXPECT_EQ(ring_size(SampleOptions().buffer_bytes, page), 256 * kKiB);
    EXPECT_EQ(ring_size(300 * kKiB, page), 512 * kKiB);
    EXPECT_EQ(ring_size(1, page), page);
  }
}

TEST(Sampling, TimeWithoutACounterIsAGap) {
  Simulation simulation(hybrid_intel());
  simulation.prepare("cycles,cpu_atom/cycles/");
  const std::vector<Reading> all = {{.enabled = 1000, .running = 700},
                                    {.enabled = 1000, .running = 300}};
  EXPECT_EQ(sampling_gap(simulation.plan.events[0], all, {}), "");
  EXPECT_NE(sampling_gap(simulation.plan.events[0], all, std::chrono::seconds(1)), "");
  const Reading half{.enabled = 600 * kMillion, .running = 500 * kMillion};
  EXPECT_EQ(
      sampling_gap(simulation.plan.events[0], std::vector{half, half}, std::chrono::seconds(1)),
      "");
  const std::string gap = sampling_gap(simulation.plan.events[1], std::span(all).last(1), {});
  EXPECT_THAT(gap, HasSubstr("only 30% of the run"));
  EXPECT_THAT(gap, HasSubstr("keep the program on cpu_atom"));
}

}  // namespace
}  // namespace harness::perf_event
