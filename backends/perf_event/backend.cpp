#include "backends/perf_event/backend.hpp"

#include "backends/perf_event/resolve.hpp"
#include "backends/perf_event/runners.hpp"
#include "backends/perf_event/self_test.hpp"
#include "backends/perf_event/survey.hpp"
#include "harness/base/lists.hpp"

namespace harness::perf_event {
namespace {

std::unique_ptr<Runner> runner_for(const Job& job) {
  if (const std::optional<Error> error = why_not_here(job)) throw Error(*error);
  if (job.observe == Observe::Counts) return make_counting_runner(job);
  return simple_runner(job, job.observe == Observe::Samples ? sample : measure_resident);
}

}  // namespace

void check_event_names(const std::vector<Event>& events,
                       const std::vector<std::string>& other_names) {
  Sysfs sysfs(running_kernel());
  for (const Event& event : events) {
    if (!is_among(event.base, other_names) && !resolve(sysfs, event))
      throw unknown_event(sysfs, event, other_names);
  }
}

std::optional<Error> pmu_fault() {
  Sysfs sysfs(running_kernel());
  const std::optional<Obstacle> obstacle = SelfTest(sysfs).prove_instructions();
  if (!obstacle) return std::nullopt;
  return Error(obstacle->reason, obstacle->remedy);
}

Backend backend() {
  return {.name = "perf",
          .description = "hardware and software counters, through Linux's perf_event",
          .rank = 10,
          .can = {.programs = true,
                  .attaches = true,
                  .intervals = true,
                  .samples = true,
                  .memory = true},
          .counter_fault = pmu_fault,
          .make = runner_for,
          .diagnose = [] { return diagnose(running_kernel()); },
          .list_events = [](bool all) { return list_events(running_kernel(), all); }};
}

}  // namespace harness::perf_event
