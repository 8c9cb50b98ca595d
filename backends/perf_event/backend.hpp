#pragma once

#include <memory>
#include <string>
#include <vector>

#include "backends/runner/runner.hpp"

/// The perf_event backend, as the commands see it.
namespace harness::perf_event {

/// Throws Error, with near names, for an event that means nothing on any backend. `other_names`
/// are those that only another backend counts. A known event that this machine lacks is no error.
void check_event_names(const std::vector<Event>& events,
                       const std::vector<std::string>& other_names);

struct PmuProof {
  bool counts = false;
  std::string reason;  ///< why not
  std::string remedy;
};

/// Counts a loop of known length on the PMU, since a counter can open and still count nothing.
PmuProof prove_pmu();

std::unique_ptr<Runner> make_runner(const Job& job);

/// perf's generic events and those that the kernel's PMUs name; with `native`, libpfm4's too.
std::vector<EventInfo> list_events(bool native);

std::vector<Finding> diagnose();

}  // namespace harness::perf_event
