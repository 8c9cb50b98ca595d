#pragma once

#include <optional>
#include <string>
#include <vector>

#include "harness/result/core.hpp"
#include "harness/result/result.hpp"
#include "harness/result/target.hpp"
#include "harness/timing/pipeline/cycles.hpp"

namespace harness {

/// For the run, and for each phase and region that has a flow: sets the mix, and replaces each
/// modelled counter of cycles by the value of the core's model, or by an unavailable one if the
/// core has none. A counter keeps its name and its bound. Returns how the run's own cycles came
/// about, if it has any.
std::optional<timing::Pricing> add_models(Run& run, const Core& core);

/// The core that `name` stands for: "host" is this machine's. Throws Error, with the nearest names,
/// if there is no model of such a core for the target's instruction set.
std::string resolve_core(const std::string& name, const Target& target);

}  // namespace harness
