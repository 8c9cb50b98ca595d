#pragma once

#include <array>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "backends/perf_event/definition.hpp"
#include "harness/base/error.hpp"
#include "harness/result/event_list.hpp"

namespace harness::perf_event {

struct TimeEvent {
  std::string_view name;
  Kind kind;
  std::string_view description;
};

inline constexpr std::array<TimeEvent, 3> kTimeEvents = {{
    {"duration_time", Kind::Elapsed, "wall-clock time"},
    {"user_time", Kind::UserTime, "CPU time in user code"},
    {"system_time", Kind::SystemTime, "CPU time in the kernel"},
}};

/// What the name means here; nothing if it means nothing. Opens no event. Throws Error for a known
/// PMU or event with wrong terms, unit masks or modifiers.
std::optional<Definition> resolve(Sysfs& sysfs, const Event& event);

/// The Error, with near names, for an event that `resolve` does not know.
Error unknown_event(Sysfs& sysfs, const Event& event, const std::vector<std::string>& other_names);

}  // namespace harness::perf_event
