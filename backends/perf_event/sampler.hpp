#pragma once

#include <optional>

#include "backends/runner/runner.hpp"

namespace harness::perf_event {

struct Sampling {
  std::optional<Event> event;  ///< the CPU clock if there is none
  uint64_t frequency = 0;      ///< samples a second, unless there is a period; 0 for the usual
  uint64_t period = 0;         ///< events between samples
  uint64_t buffer_bytes = uint64_t{256} * 1024;  ///< for each CPU
};

/// Runs the job on the real CPU, with all its threads and children. Throws Error before it starts
/// if the event cannot be sampled.
Execution sample(const Job& job, const Sampling& sampling, Supervisor& supervisor);

}  // namespace harness::perf_event
