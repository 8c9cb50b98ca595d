#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "backends/perf_event/definition.hpp"

namespace harness::perf_event {

/// An event that the kernel numbers alike on every machine.
struct GenericEvent {
  std::string name;
  std::string_view alias;
  std::string_view kind;  ///< "hardware", "cache" or "software"
  std::string description;
  Code code;
};

const std::vector<GenericEvent>& generic_events();

/// The event that perf knows by this spelling, or null.
const GenericEvent* find_generic(std::string_view spelling);
const GenericEvent* find_generic(const Code& code);

}  // namespace harness::perf_event
