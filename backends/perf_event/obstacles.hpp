#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "backends/perf_event/definition.hpp"

/// The causes for which an event is not counted, each with its remedy.
namespace harness::perf_event {

std::optional<int> paranoid_level(Kernel& kernel);
bool has_seccomp_filter(Kernel& kernel);
bool has_nmi_watchdog(Kernel& kernel);

/// The command that sets kernel.perf_event_paranoid.
std::string lower_paranoid_level(int level);

/// Explains an errno value from opening an event on ourselves. `with_kernel` tells whether the
/// event is of no use without the kernel's side.
Obstacle refusal(Sysfs& sysfs, int error, Kind kind, bool with_kernel);

/// Explains an errno value from opening, on another process, an event that opens on ourselves.
Obstacle refusal_for_task(Sysfs& sysfs, int error);

Obstacle no_pmu();
Obstacle absent_pmu(Sysfs& sysfs, std::string_view name);
Obstacle shared_pmu();
Obstacle event_of_other_cpu(std::string_view model);
Obstacle dead_counter(std::string_view what_was_seen);
Obstacle no_free_counter(Kernel& kernel);

}  // namespace harness::perf_event
