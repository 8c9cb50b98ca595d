#pragma once

#include "backends/runner/runner.hpp"

namespace harness::perf_event {

/// Runs the job on the real CPU, for the kernel's record of its peak resident set.
Execution measure_resident(const Job& job, Supervisor& supervisor);

}  // namespace harness::perf_event
