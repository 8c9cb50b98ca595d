#pragma once

#include <cstdint>
#include <vector>

namespace harness::timing {

/// What instructions cost when nothing misses or is mispredicted. Every edge profile of a run is
/// costed from the same costs, which is why its parts add up.
struct Costs {
  std::vector<double> cycles;   ///< of one execution, by position in DecodedCode
  std::vector<bool> guessed;    ///< by position: the model does not cover the instruction
  std::vector<uint8_t> refill;  ///< by block: what it costs more when its branch is taken
};

}  // namespace harness::timing
