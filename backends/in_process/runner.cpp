#include "backends/in_process/backend.hpp"
#include "backends/runner/region_channel.hpp"
#include "harness/base/text.hpp"

namespace harness::in_process {
namespace {

Execution run_with_probe(const Job& job, Supervisor& supervisor) {
  Launch launch = native_launch(job);
  if (!job.default_events) {
    const std::vector<std::string> names = transformed(job.events, &Event::name);
    set_variable(launch.environment, "HARNESS_EVENTS=" + join(names, ","));
  }
  const RegionChannel channel;
  channel.announce(launch.environment, false);
  Child child = supervisor.prepare(launch);
  Execution execution{{.backend = "probe"}, supervisor.run(child, {.timeout = job.timeout})};
  record_exit(execution.exit, execution.run);
  execution.log = channel.contents();
  add_probe_report(execution.log, job,
                   "link harness/harness.c, and let the program reach a region and exit",
                   execution.run);
  return execution;
}

std::optional<Error> why_not(const Job& job) {
  if (job.observe == Observe::Memory)
    return Error("only firmware paints its stack", "drop --backend");
  return why_not_here(job);
}

}  // namespace

Backend backend() {
  return {.name = "probe",
          .description = "the regions as the program's own probe reports them",
          .can = {.programs = true, .own_probe = true, .calls = true, .memory = true},
          .why_not = why_not,
          .make = [](const Job& job) { return simple_runner(job, run_with_probe); }};
}

}  // namespace harness::in_process
