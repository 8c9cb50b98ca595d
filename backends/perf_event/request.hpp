#pragma once

#include <sys/types.h>

#include <optional>
#include <string>
#include <string_view>

#include "backends/perf_event/definition.hpp"
#include "backends/perf_event/kernel.hpp"
#include "harness/result/result.hpp"

namespace harness::perf_event {

/// The modes in which an event does not count.
struct Exclusions {
  bool user = false;
  bool kernel = false;
  bool hypervisor = false;
  bool idle = false;
  bool host = false;
  bool guest = false;

  friend bool operator==(const Exclusions&, const Exclusions&) = default;
};

/// Whether perf's modifiers say which privilege levels to count.
bool names_levels(std::string_view modifiers);

/// What perf's modifiers ask for; nothing is excluded by default.
Exclusions exclusions_of(std::string_view modifiers);

/// One call of perf_event_open, less the task and the group.
struct OpenRequest {
  Code code;
  Exclusions excluded;
  bool pinned = false;
  bool exclusive = false;
};

enum class Start { OnEnable, OnExec };

perf_event_attr attributes_of(const OpenRequest& request, Start start, bool leads);

/// Opens an event that the task's later threads and children inherit. With a `leader` it joins
/// that group, and starts when the leader does.
Handle open_event(Kernel& kernel, const OpenRequest& request, pid_t task = 0,
                  Start start = Start::OnEnable, int leader = -1);

/// An event that counts nothing and needs no counter: it opens wherever perf_event works at all.
OpenRequest placeholder();

/// The form in which the kernel accepts an event, or why it accepts none.
struct Agreement {
  OpenRequest request;
  std::string note;           ///< how it differs from what was asked for
  bool lacks_kernel = false;  ///< it was to include the kernel, and does not
  Bound bound = Bound::None;
  std::optional<Obstacle> obstacle;
};

/// Opens one part of an event on this process, falling back as far as the counting rule allows:
/// privilege levels that the user named are never changed. `leader` is an open group to join.
Agreement negotiate(Sysfs& sysfs, const Definition& definition, const Part& part, int leader = -1);

}  // namespace harness::perf_event
