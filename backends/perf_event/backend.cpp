#include "backends/perf_event/backend.hpp"

#include "backends/perf_event/counter_set.hpp"
#include "backends/perf_event/counts.hpp"
#include "backends/perf_event/obstacles.hpp"
#include "backends/perf_event/plan.hpp"
#include "backends/perf_event/region_events.hpp"
#include "backends/perf_event/resolve.hpp"
#include "backends/perf_event/sampler.hpp"
#include "backends/perf_event/self_test.hpp"
#include "backends/perf_event/suite_counters.hpp"
#include "backends/perf_event/survey.hpp"
#include "backends/runner/region_channel.hpp"
#include "harness/base/lists.hpp"
#include "harness/base/text.hpp"
#include "harness/core/probe.h"
#include "harness/result/known_counters.hpp"
#include "harness/result/wire/log.hpp"

namespace harness::perf_event {
namespace {

class PerfRunner final : public Runner {
 public:
  explicit PerfRunner(Job job) : job_(std::move(job)), sysfs_(running_kernel()) {
    check_cpus(job_.cpus);
    check_processes(sysfs_, job_.pids);
    const DescriptorAllowance allowance;
    SelfTest self_test(sysfs_);
    plan_ = make_plan(sysfs_, self_test, job_.events, attached() ? std::vector<int>() : job_.cpus);
    for (PlannedEvent& event : plan_.events) {
      if (attached() && (event.kind == Kind::UserTime || event.kind == Kind::SystemTime)) {
        event.counter =
            unsupported(event.counter.name, "it is known only for a program that harness starts",
                        "use task-clock instead");
      }
    }
    describe_engine();
    if (!attached()) prepare_for_regions(self_test);
  }

  [[nodiscard]] Run preflight() const override {
    Run run = blank_run();
    for (const PlannedEvent& event : plan_.events) {
      if (!event.counter.supported) run.counters.push_back(event.counter);
    }
    return run;
  }

  Execution measure(Supervisor& supervisor, const std::optional<Intervals>& intervals) override {
    if (job_.path.empty()) return count(supervisor, nullptr, intervals);
    Launch launch = native_launch(job_);
    std::optional<RegionChannel> channel;
    if (runtime_ != Runtime::Absent) {
      channel.emplace().announce(launch.environment, false);
      for (const std::string& setting : probe_settings_) set_variable(launch.environment, setting);
    }
    if (job_.suite != nullptr) {
      request_suite_counters(plan_, job_.default_events, *job_.suite);
      // Otherwise the library may exec argv[0] to get that, and so leave the hooks behind.
      launch.fixed_addresses = true;
    }
    Child child = supervisor.prepare(launch);
    Execution execution = count(supervisor, &child, intervals);
    if (channel) add_regions(channel->contents(), execution.run);
    if (job_.suite != nullptr) add_suite_regions(sysfs_, plan_, *job_.suite, execution.run);
    return execution;
  }

 private:
  [[nodiscard]] bool attached() const { return !job_.pids.empty(); }

  void prepare_for_regions(SelfTest& self_test) {
    runtime_ = look_for_runtime(job_.path, native_libraries(job_));
    if (runtime_ == Runtime::Absent) return;
    const std::string events =
        job_.default_events ? "" : encode_for_probe(sysfs_, job_.events, plan_);
    if (!events.empty()) probe_settings_.push_back("HARNESS_EVENTS=" + events);

    const Plan regions =
        job_.default_events
            ? make_plan(sysfs_, self_test, default_events_of_probe(job_.environment), job_.cpus)
            : plan_;
    const CounterShares shares = share_counters(sysfs_, self_test, regions, plan_);
    if (!shares.withheld.empty()) {
      probe_settings_.push_back(HARNESS_WITHHELD_VARIABLE "=," + join(shares.withheld, ",") + ",");
    }
    // A program that only might load the runtime is counted as any other.
    if (runtime_ == Runtime::Present) pin_groups(shares.pinned, plan_);
  }

  void add_regions(const std::string& log, Run& run) const {
    add_wire_regions(log, run);
    if (log.empty() && runtime_ == Runtime::Present && job_.suite == nullptr) {
      warn(run, "the program reported no regions: it reached none, or did not end by exit()");
    }
    describe_regions(plan_, run);
  }

  [[nodiscard]] Run blank_run() const {
    return {.backend = "perf", .pids = job_.pids, .engine = engine_, .warnings = plan_.warnings};
  }

  void describe_engine() {
    engine_.emplace_back("name", "perf_event");
    const bool uses_pmu = std::ranges::any_of(plan_.events, [](const PlannedEvent& event) {
      return event.kind == Kind::Core && !event.parts.empty();
    });
    if (uses_pmu && !sysfs_.cores().empty())
      engine_.emplace_back("pmu", join(transformed(sysfs_.cores(), &Pmu::name), " + "));
    if (const auto level = paranoid_level(sysfs_.kernel())) {
      engine_.emplace_back("paranoid", int64_t{*level});
    }
  }

  Execution count(Supervisor& supervisor, Child* child, const std::optional<Intervals>& intervals) {
    Execution execution{.run = blank_run()};
    Run& run = execution.run;
    CounterSet counters(sysfs_, plan_);
    if (child != nullptr && !attached()) {
      counters.follow(child->pid());
    } else if (!counters.attach(job_.pids)) {
      mark_incomplete(run, "threads were being started while harness attached: some may be missed");
    }

    std::optional<Snapshot> last;
    Duration last_time{};
    const auto report = [&](const Snapshot& now, Duration time) {
      intervals->report(
          time,
          counters_of(sysfs_.kernel(), plan_,
                      {.end = now, .start = last ? &*last : nullptr, .elapsed = time - last_time}));
      last = now;
      last_time = time;
    };
    Watch watch{.timeout = job_.timeout};
    if (intervals) {
      watch.period = intervals->period;
      watch.on_period = [&](Duration time) { report(counters.read(), time); };
    }
    execution.exit =
        child != nullptr ? supervisor.run(*child, watch) : supervisor.observe(job_.pids, watch);
    const ExitStatus& exit = execution.exit;
    const Snapshot end = counters.read();
    if (intervals) report(end, exit.elapsed);

    Period whole{.end = end, .elapsed = exit.elapsed, .left_running = exit.left_running};
    run.times.push_back(time_counter(known::kElapsed, exit.elapsed));
    if (!attached()) {
      whole.user = exit.user;
      whole.system = exit.system;
      run.times.push_back(time_counter(known::kUserTime, exit.user));
      run.times.push_back(time_counter(known::kSystemTime, exit.system));
    }
    run.counters = counters_of(sysfs_.kernel(), plan_, whole);
    if (lost_a_child(whole)) {
      mark_incomplete(run,
                      "part of the run was not counted: the kernel stops counting a process that "
                      "changes user, as sudo does");
    }
    record_exit(exit, run);
    return execution;
  }

  Job job_;
  Sysfs sysfs_;
  Plan plan_;
  Facts engine_;
  Runtime runtime_ = Runtime::Absent;
  std::vector<std::string> probe_settings_;  ///< variables for the program's own probe
};

constexpr uint64_t kKibibyte = 1024;

/// The kernel's record spans exec, so it includes what the process held as a copy of harness. That
/// grows a little on the way there.
uint64_t peak_before_exec(pid_t pid) {
  constexpr uint64_t kGrowth = 512 * kKibibyte;
  const std::string status = read_file("/proc/" + std::to_string(pid) + "/status").value_or("");
  const auto kibibytes = parse_number<uint64_t>(trim(between(status, "\nVmHWM:", "k\n")));
  return kibibytes ? *kibibytes * kKibibyte + kGrowth : UINT64_MAX;
}

/// Gives the kernel's record of the peak resident set.
Execution measure_resident(const Job& job, Supervisor& supervisor) {
  Child child = supervisor.prepare(native_launch(job));
  const uint64_t floor = peak_before_exec(child.pid());
  Execution execution{.run = {.backend = "perf", .engine = {{"name", "getrusage"}}},
                      .exit = supervisor.run(child, {.timeout = job.timeout})};
  record_exit(execution.exit, execution.run);
  const uint64_t peak = execution.exit.resident_kibibytes * kKibibyte;
  Counter counter = counted(known::kRssPeak, peak, Source::Measured);
  if (!execution.run.complete || execution.run.signal != 0) counter.bound = Bound::Lower;
  if (peak <= floor) {
    counter.bound = combine(counter.bound, Bound::Upper);
    counter.note = "the program stayed below what its process held before exec";
  }
  if (peak == 0) counter = {.name = counter.name, .reason = "the kernel gave no figure"};
  execution.run.memory.push_back(std::move(counter));
  return execution;
}

std::unique_ptr<Runner> runner_for(const Job& job) {
  if (const std::optional<Error> error = why_not_here(job)) throw Error(*error);
  if (job.observe == Observe::Counts) return std::make_unique<PerfRunner>(job);
  return simple_runner(job, job.observe == Observe::Samples ? sample : measure_resident);
}

}  // namespace

void check_event_names(const std::vector<Event>& events,
                       const std::vector<std::string>& other_names) {
  Sysfs sysfs(running_kernel());
  for (const Event& event : events) {
    if (!is_among(event.base, other_names) && !resolve(sysfs, event))
      throw unknown_event(sysfs, event, other_names);
  }
}

std::optional<Error> pmu_fault() {
  Sysfs sysfs(running_kernel());
  const std::optional<Obstacle> obstacle = SelfTest(sysfs).prove_instructions();
  if (!obstacle) return std::nullopt;
  return Error(obstacle->reason, obstacle->remedy);
}

Backend backend() {
  return {.name = "perf",
          .description = "hardware and software counters, through Linux's perf_event",
          .rank = 10,
          .can = {.programs = true,
                  .attaches = true,
                  .intervals = true,
                  .samples = true,
                  .memory = true},
          .counter_fault = pmu_fault,
          .make = runner_for,
          .diagnose = [] { return diagnose(running_kernel()); },
          .list_events = [](bool all) { return list_events(running_kernel(), all); }};
}

}  // namespace harness::perf_event
