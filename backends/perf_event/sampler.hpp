#pragma once

#include "backends/runner/runner.hpp"

namespace harness::perf_event {

/// Runs the job on the real CPU, with all its threads and children. Throws Error before it starts
/// if the event cannot be sampled.
Execution sample(const Job& job, Supervisor& supervisor);

}  // namespace harness::perf_event
