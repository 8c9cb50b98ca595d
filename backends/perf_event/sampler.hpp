#pragma once

#include <span>
#include <string>
#include <vector>

#include "backends/perf_event/plan.hpp"
#include "backends/runner/request.hpp"
#include "backends/runner/runner.hpp"

/// The kernel's events behind a sampled one.
namespace harness::perf_event {

bool is_clock(const PlannedEvent& event);

/// What each sample stands for, or 0 if the kernel says so in the sample.
uint64_t fixed_weight(const PlannedEvent& event, const SampleOptions& sampling);

/// Opens the event on a held process, once for each CPU, since the kernel maps no buffer for an
/// inherited event on any CPU. A read gives the count, the times and, from Linux 6.0 on, the lost
/// records. Throws Error if the event cannot be sampled, or not as precisely as it asks.
std::vector<Handle> open_for_sampling(Sysfs& sysfs, const PlannedEvent& event,
                                      const std::string& modifiers, const SampleOptions& sampling,
                                      uint64_t frequency, pid_t task);

/// The size of a ring that holds `bytes`: the kernel takes only a power of two of pages.
uint64_t ring_size(uint64_t bytes, uint64_t page);

/// Why the samples cover only a part of the run, by each CPU's reading and the program's user time;
/// empty if they cover it all.
std::string sampling_gap(const PlannedEvent& event, std::span<const Reading> readings,
                         Duration user);

/// Samples all threads and children. Throws Error before it starts if the event cannot be sampled.
Execution sample(const Job& job, Supervisor& supervisor);

}  // namespace harness::perf_event
