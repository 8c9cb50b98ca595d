#include "backends/perf_event/backend.hpp"

#include <algorithm>

#include "backends/perf_event/perf_runner.hpp"
#include "backends/perf_event/resolve.hpp"
#include "backends/perf_event/survey.hpp"
#include "backends/perf_event/trials.hpp"

namespace harness::perf_event {

void check_event_names(const std::vector<Event>& events,
                       const std::vector<std::string>& other_names) {
  Sysfs sysfs(running_kernel());
  for (const Event& event : events) {
    if (std::find(other_names.begin(), other_names.end(), event.base) != other_names.end())
      continue;
    if (!resolve(sysfs, event)) throw unknown_event(sysfs, event, other_names);
  }
}

PmuProof prove_pmu() {
  Sysfs sysfs(running_kernel());
  const std::optional<Obstacle> obstacle = Trials(sysfs).prove_instructions();
  if (!obstacle) return {.counts = true};
  return {.reason = obstacle->reason, .remedy = obstacle->remedy};
}

std::unique_ptr<Runner> make_runner(const Job& job) { return make_runner(running_kernel(), job); }

std::vector<EventInfo> list_events(bool native) { return list_events(running_kernel(), native); }

std::vector<Finding> diagnose() { return diagnose(running_kernel()); }

}  // namespace harness::perf_event
