#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "harness/timing/pipeline/decoded_code.hpp"
#include "harness/timing/pipeline/pipeline.hpp"

namespace harness::timing {

/// What instructions cost when nothing misses or is mispredicted. Every edge profile of a run is
/// costed from the same costs, which is why its parts add up.
struct Costs {
  std::vector<double> cycles;   ///< of one execution, by position in DecodedCode
  std::vector<bool> guessed;    ///< by position: the model does not cover the instruction
  std::vector<uint8_t> refill;  ///< by block: what it costs more when its branch is taken
  std::string origin;           ///< of the timings, as part of a model's name
};

/// From the timings of a core that runs one instruction at a time; nothing for any other core.
std::optional<Costs> table_costs(std::string_view core, const DecodedCode& code);

/// Sends paths through the pipeline that take each edge about as often as the run did, and gives
/// each instruction the mean of what it cost there. The work grows with the size of the code, not
/// with the length of the run. The first of `profiles` is the whole, and the others are its parts.
Costs hot_path_costs(Pipeline& pipeline, const DecodedCode& code,
                     std::span<const EdgeProfile* const> profiles);

}  // namespace harness::timing
