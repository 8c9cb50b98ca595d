#pragma once

#include <string>
#include <vector>

#include "backends/perf_event/plan.hpp"
#include "harness/base/process.hpp"

/// What a program's own probe counts for its regions, while harness counts its totals.
namespace harness::perf_event {

/// The value of HARNESS_EVENTS that has the probe count `events`, of which `plan` was made. Each
/// is given by its codes, since the probe has no libpfm4. One with no code here is left out.
std::string encode_for_probe(Sysfs& sysfs, const std::vector<Event>& events, const Plan& plan);

/// The events that the probe will ask the kernel for if harness names none.
std::vector<Event> default_events_of_probe(const Environment& environment);

/// How the PMU's counters are divided. The probe's events are pinned, so each that it opens takes
/// a counter from the totals, even if they have the same event.
struct CounterShares {
  std::vector<std::string> withheld;  ///< the events that the probe must leave out
  std::vector<size_t> pinned;         ///< the groups of the totals that must not be multiplexed
};

/// The regions get the counters that the totals leave free. If that is not enough for their first
/// two events, they get those as long as the totals of the same events keep counters of their own,
/// and the other totals can still be multiplexed.
CounterShares share_counters(Sysfs& sysfs, SelfTest& self_test, const Plan& regions,
                             const Plan& totals);

void pin_groups(const std::vector<size_t>& groups, Plan& plan);

/// Passes on to the regions of `run` what its totals show and the probe cannot know.
void describe_regions(const Plan& plan, Run& run);

}  // namespace harness::perf_event
