#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "backends/exact/handover.hpp"
#include "backends/exact/options.hpp"
#include "backends/runner/runner.hpp"
#include "harness/base/error.hpp"

/// The native backend, as the commands see it: x86-64 programs run on the real CPU from a code
/// cache, with a counter for each block.
namespace harness::native {

/// Why it cannot run on this machine, if it cannot.
std::optional<Error> obstacle();

/// The values that `--cpu` may have.
std::vector<std::string> cpu_models();

/// `program` is what `job` runs, and is for x86-64. `emulate` is offered each program for another
/// target that the run execs.
std::unique_ptr<Runner> make_runner(const Job& job, const Executable& program,
                                    const exact::Options& options, const exact::TakeOver& emulate);

/// Nothing on a machine that is no x86-64.
std::vector<Finding> diagnose();

}  // namespace harness::native
