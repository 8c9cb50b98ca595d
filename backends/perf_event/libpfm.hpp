#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "backends/perf_event/definition.hpp"

/// libpfm4's tables of native events. The library starts on the first call, not before.
namespace harness::perf_event::libpfm {

struct Encoded {
  Code code;
  std::string native;     ///< the name in full, with its PMU and unit masks
  std::string modifiers;  ///< perf's letters: those not used up, and those that the name implies
  bool is_shared = false;
};

/// Nothing unless the name is that of an event of this CPU. Throws Error if its unit masks or
/// attributes are wrong.
std::optional<Encoded> encode(const std::string& name, const std::string& modifiers);

/// The description of a CPU model that has the event, with all its unit masks and attributes.
std::optional<std::string> model_with(std::string_view name);

struct Entry {
  std::string name;  ///< with one unit mask, if the event has any
  std::string pmu;
  std::string description;
  bool is_shared = false;
};

/// The events of this CPU.
std::vector<Entry> entries();

/// The names, without unit masks, of the events of every model.
std::vector<std::string> all_names();

/// The descriptions of the core PMUs that libpfm4 recognises here.
std::vector<std::string> detected_models();

}  // namespace harness::perf_event::libpfm
