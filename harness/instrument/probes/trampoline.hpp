#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "harness/instrument/probes/patch_plan.hpp"

namespace harness::instrument {

/// A function with its probes and their plan.
struct Patched {
  uint32_t number = 0;
  ParsedFunction parsed;
  PatchPlan plan;
};

/// Where the runtime is.
struct RuntimePlaces {
  uint64_t stub = 0;  ///< with ARM's Thumb bit
  uint64_t marks = 0;
};

struct Trampolines {
  std::string code;
  std::map<uint64_t, std::string> patches;  ///< to be written over the program's code
};

/// One of the functions is beyond the reach of a branch.
struct OutOfReach {
  size_t function = 0;
  std::string reason;
};

/// The trampolines of all functions, for the address `start`. A jump to the start of another of
/// them becomes its tail call. Throws OutOfReach.
Trampolines write_trampolines(const std::vector<Patched>& functions, uint64_t start,
                              const RuntimePlaces& runtime);

}  // namespace harness::instrument
