#pragma once

#include <optional>
#include <string>
#include <vector>

#include "backends/runner/backend.hpp"

/// The perf_event backend, as the commands see it.
namespace harness::perf_event {

/// Throws Error, with near names, for an event that means nothing on any backend. `other_names`
/// are those that only another backend counts. A known event that this machine lacks is no error.
void check_event_names(const std::vector<Event>& events,
                       const std::vector<std::string>& other_names);

/// Why the PMU does not count, if it does not. This counts a loop of known length, since a counter
/// can open and still count nothing.
std::optional<Error> pmu_fault();

Backend backend();

}  // namespace harness::perf_event
