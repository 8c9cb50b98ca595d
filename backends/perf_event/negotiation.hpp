#pragma once

#include <optional>
#include <string>

#include "backends/perf_event/definition.hpp"
#include "backends/perf_event/request.hpp"
#include "harness/result/result.hpp"

namespace harness::perf_event {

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
