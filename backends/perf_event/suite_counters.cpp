#include "backends/perf_event/suite_counters.hpp"

#include <linux/perf_event.h>

#include <algorithm>
#include <cstring>

#include "backends/perf_event/counts.hpp"
#include "harness/base/lists.hpp"
#include "harness/base/text.hpp"
#include "harness/result/regions.hpp"

namespace harness::perf_event {
namespace {

/// The members of as many whole groups as the hooks can read.
std::vector<Member> members_for_hooks(const Plan& plan) {
  std::vector<Member> members;
  for (const std::vector<Member>& group : plan.groups) {
    if (members.size() + group.size() <= HARNESS_SUITE_COUNTERS) append(members, group);
  }
  return members;
}

uint64_t net_of(const HarnessSuiteSum& sum) { return sum.raw - std::min(sum.raw, sum.overhead); }

Counter clock_of(const HarnessBenchmark& benchmark, const std::string& name) {
  const HarnessSuiteSum& sum = benchmark.sums[HARNESS_SUITE_CLOCK];
  Counter counter = counted(name, net_of(sum), Source::Measured, kNanoseconds);
  counter.raw_value = sum.raw;
  return counter;
}

/// By the rule for regions. The library's own threads each count for themselves.
bool has_handed_off_work(const HarnessBenchmark& benchmark) {
  constexpr uint64_t kLeastNs = 100'000;
  const uint64_t others = benchmark.process_ns - std::min(benchmark.process_ns, benchmark.own_ns);
  return benchmark.threads == 1 && others > kLeastNs && others > benchmark.own_ns / 100;
}

std::vector<Counter> counters_of_benchmark(Kernel& kernel, const Plan& plan,
                                           const HarnessBenchmark& benchmark) {
  Snapshot snapshot;
  for (const PlannedEvent& event : plan.events) {
    snapshot.events.push_back({std::vector<Reading>(event.parts.size())});
  }
  std::vector<size_t> parts_read(plan.events.size());
  std::vector<uint64_t> raw(plan.events.size());
  const HarnessSuiteSum* sum = benchmark.sums;
  for (const Member& member : members_for_hooks(plan)) {
    snapshot.events[member.event].parts[member.part] = {net_of(*sum), sum->enabled, sum->running};
    raw[member.event] += sum->raw;
    if (sum->error == 0) ++parts_read[member.event];
    ++sum;
  }

  std::vector<Counter> counters = counters_of(kernel, plan, {.end = snapshot});
  for (size_t index = 0; index < counters.size(); ++index) {
    Counter& counter = counters[index];
    const PlannedEvent& event = plan.events[index];
    if (!event.counter.supported) continue;
    if (event.kind == Kind::Elapsed) {
      counter = clock_of(benchmark, counter.name);
    } else if (parts_read[index] != event.parts.size()) {
      counter = {.name = counter.name,
                 .reason = "the benchmark's thread could not get a counter for it",
                 .remedy = "name fewer events with -e, or stop other profilers"};
    } else if (counter.value) {
      counter.raw_value = raw[index];
      if (!has_handed_off_work(benchmark)) continue;
      counter.bound = combine(counter.bound, Bound::Lower);
      add_note(counter, "other threads worked meanwhile, and are not counted");
    }
  }
  return counters;
}

bool is_elapsed_time(const PlannedEvent& event) { return event.kind == Kind::Elapsed; }

}  // namespace

void request_suite_counters(const Plan& plan, bool with_time, const SuiteTable& table) {
  HarnessSuite& suite = table.suite();
  suite.reads_clock = with_time || std::ranges::any_of(plan.events, is_elapsed_time);
  for (const std::vector<Member>& group : plan.groups) {
    if (suite.counter_count + group.size() > HARNESS_SUITE_COUNTERS) continue;
    int64_t leader = -1;
    for (const Member& member : group) {
      OpenRequest request = plan.events[member.event].parts[member.part].request;
      request.pinned = true;
      perf_event_attr attributes = attributes_of(request, Start::OnEnable, leader < 0);
      HarnessSuiteCounter& counter = suite.counters[suite.counter_count];
      attributes.size = sizeof counter.attributes;
      attributes.inherit = attributes.disabled = false;
      std::memcpy(counter.attributes, &attributes, sizeof counter.attributes);
      counter.leader = leader;
      if (leader < 0) leader = static_cast<int64_t>(suite.counter_count);
      ++suite.counter_count;
    }
  }
}

void add_suite_regions(Sysfs& sysfs, const Plan& plan, const SuiteTable& table, Run& run) {
  const bool adds_time =
      table.suite().reads_clock != 0 && std::ranges::none_of(plan.events, is_elapsed_time);
  std::vector<Region> regions;
  for (const HarnessBenchmark& benchmark : table.benchmarks()) {
    if (benchmark.calls == 0) continue;
    Region region{.name = std::string(table.name_of(benchmark)),
                  .counters = counters_of_benchmark(sysfs.kernel(), plan, benchmark)};
    if (adds_time) region.counters.push_back(clock_of(benchmark, "time"));
    regions.push_back(std::move(region));
  }
  // A benchmark takes the place of a region of the same name inside it.
  const std::vector<std::string> names = transformed(regions, &Region::name);
  std::erase_if(run.regions,
                [&](const Region& own) { return std::ranges::count(names, own.name); });
  append(run.regions, regions);
  // What the benchmarks left of the counters is no fair sample of the whole.
  for (Counter& total : run.counters) {
    if (total.source == Source::Scaled) total.bound = Bound::Neither;
  }
}

}  // namespace harness::perf_event
