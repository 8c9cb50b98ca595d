#include "backends/runner/runner.hpp"

#include "harness/base/process.hpp"

namespace harness {

Launch native_launch(const Job& job) {
  return {.path = job.path,
          .arguments = job.arguments,
          .environment = job.environment,
          .cpus = job.cpus};
}

void record_ending(const ExitStatus& ending, Run& run) {
  run.exit_status = ending.exit_status;
  run.signal = ending.signal;
  if (ending.timed_out) {
    mark_incomplete(run, "stopped by --timeout: the counts cover the run up to then");
  } else if (ending.interrupt != 0) {
    mark_incomplete(run, "interrupted by " + signal_name(ending.interrupt) +
                             ": the counts cover the run up to then");
  } else if (ending.signal != 0) {
    warn(run, "the program was killed by " + signal_name(ending.signal));
  }
  if (ending.left_running) {
    mark_incomplete(run,
                    "the program ended while processes that it started were still running: what "
                    "they do from then on is not counted");
  }
}

}  // namespace harness
