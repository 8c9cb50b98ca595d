#pragma once

#include <cstdint>
#include <vector>

#include "harness/analysis/stack/program.hpp"

namespace harness::stack {

/// What one function takes of the stack, with its cold pieces and any code that it shares.
struct Frame {
  struct Site {
    code::Call call;
    uint64_t held = 0;  ///< the bytes that stay on the stack below the callee's own
  };

  uint64_t peak = 0;
  std::vector<Site> sites;
  bool allocates = false;   ///< an amount that only the run tells
  bool is_unknown = false;  ///< some of its code or of its stack pointer could not be followed
};

/// Follows every way through the function that is entered at `place`.
Frame frame_at(Program& program, const Place& place);

}  // namespace harness::stack
