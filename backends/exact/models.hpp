#pragma once

#include <optional>

#include "backends/exact/event_kinds.hpp"
#include "backends/runner/runner.hpp"
#include "harness/result/target.hpp"

namespace harness::exact {

/// What a run records beyond its exact counts.
struct Modelling {
  bool records_edges = false;  ///< edges between blocks give the mix and the phases
  bool models = false;         ///< it also simulates the caches and the predictor
  Core core;
  bool has_added_caches = false;  ///< --cache has given some to a core that has none
};

/// The target's core, as --core and --cache change it.
Core core_for(const Target& target, const Request& request);

Modelling choose_modelling(const Job& job, const Target& target);

/// The core without the parts that none of the events depends on.
Core parts_to_run(const Modelling& modelling, const std::vector<Event>& events);

/// The unavailable counter, with its reason, if such a run does not model the event.
std::optional<Counter> refuse_model(const Event& event, const Modelling& modelling);

}  // namespace harness::exact
