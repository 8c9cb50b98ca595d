#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "backends/perf_event/counter_set.hpp"
#include "backends/perf_event/kernel.hpp"
#include "backends/perf_event/plan.hpp"
#include "harness/base/supervisor.hpp"
#include "harness/result/known_counters.hpp"

namespace harness::perf_event {

/// value * enabled / running, rounded to nearest, with a 128-bit product and saturating at the
/// top. `running` is not 0.
uint64_t scale(uint64_t value, uint64_t enabled, uint64_t running);

/// What was added since `before`; a field that went back gives 0.
Reading since(const Reading& now, const Reading& before);

/// Joins the readings of one event on several core types. Each was enabled for the whole time and
/// ran for its own share, so counts and running times add up and enabled times do not.
Reading join_core_types(std::span<const Reading> readings);

/// A period of a run: the whole of it, or one interval.
struct Period {
  const Snapshot& end;
  const Snapshot* start = nullptr;  ///< null from the beginning

  Duration elapsed{};
  std::optional<Duration> user;
  std::optional<Duration> system;
  bool left_running = false;
};

/// One counter for each event of the plan, scaled where it had to share the PMU.
std::vector<Counter> counters_of(Kernel& kernel, const Plan& plan, const Period& period);

/// Whether the program used more CPU time than its events were there for: one of its children
/// changed user, and the kernel stopped counting it.
bool lost_a_child(const Period& whole);

Counter time_counter(const KnownCounter& known, Duration time);

}  // namespace harness::perf_event
