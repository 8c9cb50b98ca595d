#pragma once

#include <string>
#include <vector>

#include "backends/perf_event/sysfs.hpp"
#include "harness/model/event_list.hpp"

namespace harness::perf_event {

/// The value of HARNESS_EVENTS that has a program's own probe count `events`. Each is given by its
/// code, since the probe has neither libpfm4 nor sysfs. One with no code here is left out.
std::string encode_for_probe(Sysfs& sysfs, const std::vector<Event>& events);

}  // namespace harness::perf_event
