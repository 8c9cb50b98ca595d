#pragma once

#include <span>

#include "harness/timing/pipeline/costs.hpp"
#include "harness/timing/pipeline/pipeline.hpp"

namespace harness::timing {

/// Sends paths through the pipeline that take each edge about as often as the run did, and gives
/// each instruction the mean of what it cost there. The work grows with the size of the code, not
/// with the length of the run. The first of `profiles` is the whole, and the others are its parts.
Costs hot_path_costs(Pipeline& pipeline, const DecodedCode& code,
                     std::span<const EdgeProfile* const> profiles);

}  // namespace harness::timing
