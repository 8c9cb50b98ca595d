#pragma once

#include <string>
#include <vector>

#include "backends/perf_event/definition.hpp"
#include "backends/perf_event/request.hpp"
#include "backends/perf_event/self_test.hpp"
#include "harness/result/event_list.hpp"
#include "harness/result/result.hpp"

namespace harness::perf_event {

struct PlannedPart {
  OpenRequest request;
  const Pmu* core = nullptr;
  bool needs_leader = false;  ///< it opens only inside its group, as Intel's topdown events do
};

struct PlannedEvent {
  /// All of the result but the numbers. Not `supported` if the event cannot be counted.
  Counter counter;
  Kind kind = Kind::Core;
  std::vector<PlannedPart> parts;
  double scale = 1;
  bool unadvertised = false;
  /// The core types that count it, if the program may run on others too. Time without a counter
  /// may then be time spent elsewhere, and must not be scaled for.
  std::string only_on;
};

struct Member {
  size_t event = 0;
  size_t part = 0;
};

/// How a list of events is put to the kernel.
struct Plan {
  std::vector<PlannedEvent> events;  ///< in the order asked for
  std::vector<std::vector<Member>>
      groups;  ///< the kernel's groups, leader first; most have one member
  std::vector<std::string> warnings;
};

/// Finds, by trying them on this process, the form in which each event and group can be counted.
/// `cpus` are those to which the program is pinned, if it is.
Plan make_plan(Sysfs& sysfs, SelfTest& self_test, const std::vector<Event>& events,
               const std::vector<int>& cpus = {});

/// Adds a sentence to a counter's note, unless it is there.
void add_note(Counter& counter, const std::string& note);

}  // namespace harness::perf_event
