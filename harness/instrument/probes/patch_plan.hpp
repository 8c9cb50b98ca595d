#pragma once

#include <cstdint>
#include <map>
#include <vector>

#include "harness/instrument/probes/parsed_function.hpp"

namespace harness::instrument {

/// Bytes of the program's code that nothing runs any more, by start and end.
using FreeSpace = std::map<uint64_t, uint64_t>;

/// Which of a function's units run in its trampoline, and where control is led there.
struct PatchPlan {
  struct PatchSite {
    size_t unit = 0;
    uint64_t springboard = 0;  ///< at the unit itself, or else where a hop from there leads
  };

  std::vector<bool> is_moved;
  std::vector<PatchSite> patch_sites;
};

/// Moves as few units as the probes need, or else all that can be. A call stays where it is, or at
/// least returns there, so that return addresses and unwind tables stay right.
///
/// Takes from `parsed` the optional probes that find no room. Takes space from `free`, and adds
/// what is left over. Throws Unsafe, and then leaves `free` as it was.
PatchPlan plan_patches(ParsedFunction& parsed, FreeSpace& free);

}  // namespace harness::instrument
