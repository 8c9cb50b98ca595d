#pragma once

#include <string>
#include <vector>

#include "harness/result/json/probe_table.hpp"
#include "harness/result/result.hpp"
#include "harness/result/wire/calls.hpp"

namespace harness {

/// What a log held.
struct CollectedLog {
  std::vector<Run> runs;  ///< of regions
  std::vector<CallRun> calls;
  std::string label;
  std::string shortfall;  ///< why the last run is incomplete, if it is
};

/// A profile for each run of the instrumented `image` in the log. Throws Error if there is none.
Result profiles_of(const CollectedLog& log, const ProbeTable& table, const std::string& image);

}  // namespace harness
