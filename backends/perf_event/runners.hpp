#pragma once

#include <memory>

#include "backends/runner/runner.hpp"

/// The three ways in which the backend runs a job on the real CPU.
namespace harness::perf_event {

std::unique_ptr<Runner> make_counting_runner(const Job& job);

/// Samples all threads and children. Throws Error before it starts if the event cannot be sampled.
Execution sample(const Job& job, Supervisor& supervisor);

/// Gives the kernel's record of the peak resident set.
Execution measure_resident(const Job& job, Supervisor& supervisor);

}  // namespace harness::perf_event
