#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "harness/measure/compare/entry.hpp"
#include "harness/measure/compare/host.hpp"

namespace harness::measure {

/// Runs the steps on the entry's machine, as ssh::run_job does.
using RunSteps = std::function<std::vector<ssh::StepReport>(std::vector<ssh::Step> steps,
                                                            std::optional<Duration> timeout)>;

/// What every program gets on another machine: its input, and the files of --ssh-copy. Throws Error
/// if one cannot be read.
ssh::RemoteJob shared_files(const CompareRequest& compare);

/// `shared` with the entry's programs added.
ssh::RemoteJob with_programs(ssh::RemoteJob shared, const Entry& entry);

/// The options of `harness stat` that say the same as a pass's request, with its command. The
/// harness on another machine may be of another version, so it is given no serialised request.
Words stat_arguments(const Request& request);

/// Measures an entry on its machine: by harness if that is there, else by the program's own probe.
/// Throws Error if that fails.
void measure_remotely(const CompareRequest& compare, const Host& host, const RunSteps& run_steps,
                      Entry& entry);

/// Carries out one request on a machine that has harness.
Run run_remotely(const CompareRequest& compare, const RunSteps& run_steps, const Entry& entry,
                 const Request& request);

}  // namespace harness::measure
