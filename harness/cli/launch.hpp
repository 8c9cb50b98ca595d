#pragma once

#include <optional>
#include <string>
#include <vector>

#include "harness/cli/arguments.hpp"
#include "harness/cli/backend_choice.hpp"

/// What the commands that run one program have in common.
namespace harness::cli {

/// The size of the file on standard input, which is 0 for /dev/null. Nothing for a pipe, a
/// terminal, or a file that is partly read.
std::optional<int64_t> size_of_input();

struct LaunchOptions {
  std::optional<int64_t> input_bytes = size_of_input();
  bool had_input_waiting = bytes_waiting(0) > 0;
  Arguments command;
  std::optional<Duration> timeout;
  bool clean_environment = false;
  Environment variables;
  const Target* target = nullptr;
  EngineOptions engine;
};

/// That of --clean-env.
inline Environment clean_environment() { return {"PATH=/usr/local/bin:/usr/bin:/bin", "LC_ALL=C"}; }

/// With emulator_options, these fill in `launch`, but for its command.
OptionGroup running_options(LaunchOptions& launch, Option backend);
OptionGroup emulator_options(LaunchOptions& launch);

/// find_subject, with `job` completed from the options. Refuses those that do not apply.
Workload subject_of(const LaunchOptions& launch, Job job);

/// The core that the models are of. Its name is checked, and put back into `options`.
Core choose_core(const Workload& subject, qemu::Options& options);

/// Adds what is the same for every backend. An empty label stands for the command.
void describe_launch(const LaunchOptions& launch, const Workload& subject, const std::string& label,
                     Run& run);

/// The exit status for a run that has been reported. After Ctrl-C it does not return.
int exit_status_of(const Supervisor& supervisor, const Execution& measurement);

}  // namespace harness::cli
