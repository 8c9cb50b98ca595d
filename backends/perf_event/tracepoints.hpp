#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "backends/perf_event/definition.hpp"

namespace harness::perf_event {

/// The tracepoint "subsystem:name", if tracefs shows it.
std::optional<Definition> find_tracepoint(Kernel& kernel, std::string_view name);

/// An unavailable event, if the name has a tracepoint's form and tracefs cannot be read to check.
std::optional<Definition> unreadable_tracepoint(Kernel& kernel, std::string_view name);

std::vector<std::string> tracepoint_names(Kernel& kernel);

}  // namespace harness::perf_event
