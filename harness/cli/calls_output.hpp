#pragma once

#include <functional>
#include <string>
#include <vector>

#include "harness/cli/output.hpp"
#include "harness/result/wire/calls.hpp"

namespace harness::cli {

/// What a log held.
struct Collected {
  std::vector<Run> runs;  ///< of regions
  std::vector<CallRun> calls;
  std::string label;
  std::string shortfall;  ///< why the last run is incomplete, if it is
};

/// Makes profiles of the calls in a log, and writes them.
using CallsOutput = std::function<void(const Collected&)>;

/// Checks the instrumented image and the outputs before anything is read from `source`. It needs
/// the layers that read code, so `collect` is given it.
using OpenCallsOutput = CallsOutput(const std::string& image, const OutputOptions& options,
                                    const std::string& source);

}  // namespace harness::cli
