#pragma once

#include <string>

#include "backends/perf_event/definition.hpp"
#include "backends/perf_event/generic_events.hpp"

namespace harness::perf_event {

/// A generic hardware or cache event on one core type, with what it really is there. `core` is
/// null where sysfs shows no PMU.
Part generic_part(Sysfs& sysfs, const Pmu* core, const GenericEvent& event);

/// An event given by the core PMU's own code.
Part coded_part(Sysfs& sysfs, const Pmu* core, Code code, std::string native);

/// Whether Arm's architecture fixes the meaning of the code, so that every core type shares it.
bool is_arm_common_event(const Pmu& core, const Code& code);

}  // namespace harness::perf_event
