#include "backends/in_process/backend.hpp"
#include "backends/runner/probe_report.hpp"
#include "backends/runner/region_channel.hpp"
#include "harness/base/text.hpp"

namespace harness::in_process {
namespace {

class ProbeRunner final : public Runner {
 public:
  explicit ProbeRunner(Job job) : job_(std::move(job)) {
    if (job_.default_events) return;
    std::vector<std::string> names;
    for (const Event& event : job_.events) names.push_back(event.name);
    set_variable(job_.environment, "HARNESS_EVENTS=" + join(names, ","));
  }

  [[nodiscard]] Run preflight() const override { return {.backend = "probe"}; }

  Execution measure(Supervisor& supervisor, const std::optional<Intervals>& /*none*/) override {
    const RegionChannel channel;
    Launch launch = native_launch(job_);
    channel.announce(launch.environment, false);
    Child child = supervisor.prepare(launch);
    Execution execution{preflight(), supervisor.run(child, {.timeout = job_.timeout})};
    record_exit(execution.exit, execution.run);
    execution.log = channel.contents();
    add_probe_report(execution.log, job_,
                     "link harness/harness.c, and let the program reach a region and exit",
                     execution.run);
    return execution;
  }

 private:
  Job job_;
};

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
          .make = [](const Job& job) { return std::make_unique<ProbeRunner>(job); }};
}

}  // namespace harness::in_process
