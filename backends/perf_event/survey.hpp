#pragma once

#include <vector>

#include "backends/perf_event/kernel.hpp"
#include "backends/runner/runner.hpp"

/// What `harness list` and `harness doctor` show. Both try events out rather than trust settings.
namespace harness::perf_event {

std::vector<EventInfo> list_events(Kernel& kernel, bool native);
std::vector<Finding> diagnose(Kernel& kernel);

}  // namespace harness::perf_event
