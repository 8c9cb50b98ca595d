#include "backends/perf_event/perf_runner.hpp"

#include "backends/perf_event/counter_set.hpp"
#include "backends/perf_event/counts.hpp"
#include "backends/perf_event/obstacles.hpp"
#include "backends/perf_event/plan.hpp"
#include "harness/base/text.hpp"

namespace harness::perf_event {
namespace {

class PerfRunner final : public Runner {
 public:
  PerfRunner(Kernel& kernel, Job job) : job_(std::move(job)), sysfs_(kernel) {
    check_cpus(job_.cpus);
    check_processes(sysfs_, job_.pids);
    const DescriptorAllowance allowance;
    Trials trials(sysfs_);
    plan_ = make_plan(sysfs_, trials, job_.events, attached() ? std::vector<int>() : job_.cpus);
    for (PlannedEvent& event : plan_.events) {
      if (attached() && (event.kind == Kind::UserTime || event.kind == Kind::SystemTime)) {
        event.counter =
            unsupported(event.counter.name, "it is known only for a program that harness starts",
                        "use task-clock instead");
      }
    }
    describe_engine();
  }

  [[nodiscard]] Run outlook() const override {
    Run run = blank_run();
    for (const PlannedEvent& event : plan_.events) {
      if (!event.counter.supported) run.counters.push_back(event.counter);
    }
    return run;
  }

  Measurement measure(Supervisor& supervisor, const std::optional<Intervals>& intervals) override {
    if (job_.path.empty()) return count(supervisor, nullptr, intervals);
    Child child = supervisor.prepare({.path = job_.path,
                                      .arguments = job_.arguments,
                                      .environment = job_.environment,
                                      .cpus = job_.cpus});
    return count(supervisor, &child, intervals);
  }

 private:
  [[nodiscard]] bool attached() const { return !job_.pids.empty(); }

  [[nodiscard]] Run blank_run() const {
    Run run{.backend = "perf", .engine = engine_, .warnings = plan_.warnings};
    run.pids.assign(job_.pids.begin(), job_.pids.end());
    return run;
  }

  void describe_engine() {
    engine_.emplace_back("name", "perf_event");
    std::vector<std::string> pmus;
    for (const PlannedEvent& event : plan_.events) {
      if (event.kind != Kind::Core || event.parts.empty()) continue;
      for (const Pmu* core : sysfs_.cores()) pmus.push_back(core->name);
      break;
    }
    if (!pmus.empty()) engine_.emplace_back("pmu", join(pmus, " + "));
    if (const auto level = paranoid_level(sysfs_.kernel())) {
      engine_.emplace_back("paranoid", int64_t{*level});
    }
  }

  Measurement count(Supervisor& supervisor, Child* child,
                    const std::optional<Intervals>& intervals) {
    Measurement measurement{.run = blank_run()};
    Run& run = measurement.run;
    CounterSet counters(sysfs_, plan_);
    if (child != nullptr && !attached()) {
      counters.follow(child->pid());
    } else if (!counters.attach(job_.pids)) {
      mark_incomplete(run, "threads were being started while harness attached: some may be missed");
    }

    std::optional<Snapshot> last;
    Duration last_time{};
    const auto report = [&](const Snapshot& now, Duration time) {
      intervals->report(time, counters_of(sysfs_.kernel(), plan_,
                                          {.end = now,
                                           .start = last ? &*last : nullptr,
                                           .elapsed = time - last_time}));
      last = now;
      last_time = time;
    };
    Watch watch{.timeout = job_.timeout};
    if (intervals) {
      watch.period = intervals->period;
      watch.on_period = [&](Duration time) { report(counters.read(), time); };
    }
    measurement.ending =
        child != nullptr ? supervisor.run(*child, watch) : supervisor.observe(job_.pids, watch);
    const Ending& ending = measurement.ending;
    const Snapshot end = counters.read();
    if (intervals) report(end, ending.elapsed);

    Stretch whole{.end = end, .elapsed = ending.elapsed, .left_running = ending.left_running};
    run.times.push_back(time_counter("elapsed", ending.elapsed));
    if (!attached()) {
      whole.user = ending.user;
      whole.system = ending.system;
      run.times.push_back(time_counter("user", ending.user));
      run.times.push_back(time_counter("system", ending.system));
    }
    run.counters = counters_of(sysfs_.kernel(), plan_, whole);
    if (lost_a_child(whole)) {
      mark_incomplete(run,
                      "part of the run was not counted: the kernel stops counting a process that "
                      "changes user, as sudo does");
    }
    record_ending(ending, run);
    return measurement;
  }

  Job job_;
  Sysfs sysfs_;
  Plan plan_;
  Facts engine_;
};

}  // namespace

std::unique_ptr<Runner> make_runner(Kernel& kernel, const Job& job) {
  return std::make_unique<PerfRunner>(kernel, job);
}

}  // namespace harness::perf_event
