#pragma once

#include <memory>

#include "backends/perf_event/kernel.hpp"
#include "backends/runner/runner.hpp"

namespace harness::perf_event {

/// `kernel` must outlive the runner.
std::unique_ptr<Runner> make_runner(Kernel& kernel, const Job& job);

}  // namespace harness::perf_event
