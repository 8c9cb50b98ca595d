#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "harness/result/execution.hpp"
#include "harness/timing/pipeline/cycles.hpp"

namespace harness {

class Modules;

/// Reads what add_profile will need of these files, so that this can be done while they run.
std::shared_ptr<Modules> read_for_profile(const std::vector<std::string>& paths);

/// Adds the functions and the profile of a recording that has calls. The run must have its
/// modelled counters already, and `cycles` says where the modelled cycles were spent. `read` may be
/// null.
void add_profile(Run& run, Recording&& recording,
                 const std::optional<timing::CycleBreakdown>& cycles,
                 std::shared_ptr<Modules> read);

/// The same from samples.
void add_profile(Run& run, const Samples& samples);

/// Divides the instructions of each recorded region among the functions that ran them.
void add_region_functions(Run& run, const Recording& recording);

}  // namespace harness
