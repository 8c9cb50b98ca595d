#pragma once

#include "harness/cli/command.hpp"
#include "harness/measure/measure.hpp"

/// What the commands that run one program have in common.
namespace harness::cli {

/// With emulator_options, these fill in how the request's program is run.
OptionGroup running_options(Request& request, Option backend);
OptionGroup emulator_options(Request& request);

/// measure(), with a line of progress on the terminal if `wanted`.
measure::Measured measure_with_progress(const Request& request, measure::Hooks hooks, bool wanted);

/// The exit status for a run that has been reported. Throws the run's failure, if it has one.
/// After Ctrl-C it does not return.
int exit_status_of(const measure::Measured& measured);

}  // namespace harness::cli
