#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "backends/exact/handover.hpp"
#include "backends/runner/runner.hpp"

/// The parts of the backend that depend on the machine that harness is built for.
namespace harness::native {

/// Why it cannot run on this machine, if it cannot.
std::optional<Error> obstacle();

/// The values that `--cpu` may have.
std::vector<std::string> cpu_models();

/// The job's program is for x86-64, and there is no obstacle.
std::unique_ptr<Runner> make_runner(const Job& job, exact::Emulate emulate);

/// Nothing on a machine that is no x86-64.
std::vector<Finding> diagnose();

}  // namespace harness::native
