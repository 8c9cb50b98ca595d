#pragma once

#include <functional>
#include <optional>
#include <string>

#include "backends/exact/shared/shared_counters.hpp"
#include "backends/runner/runner.hpp"

namespace harness::exact {

/// A program that a run is about to exec, and that the engine which counts the run cannot follow.
struct Handover {
  Executable program;
  Environment environment;
  bool inside_function = false;  ///< the watched function has started it
  int counters_descriptor = -1;  ///< as the process has it
  std::string channel;           ///< where the region runtime is to report
  Core core;                     ///< the caches and the predictor that the run models
};

/// Returns what to exec instead, so that another engine goes on counting in the same shared
/// counters.
using TakeOver =
    std::function<std::optional<Launch>(const Handover& handover, SharedCounters& shared)>;

/// Makes a TakeOver for the runs of one job.
using Emulate = TakeOver (*)(const Job& job);

}  // namespace harness::exact
