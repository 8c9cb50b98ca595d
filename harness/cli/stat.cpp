#include <fmt/format.h>

#include <algorithm>

#include "backends/perf_event/backend.hpp"
#include "harness/analysis/compare/comparable.hpp"
#include "harness/analysis/repeats.hpp"
#include "harness/analysis/run/analyse.hpp"
#include "harness/base/error.hpp"
#include "harness/base/repeated_input.hpp"
#include "harness/base/text.hpp"
#include "harness/cli/commands.hpp"
#include "harness/cli/output.hpp"
#include "harness/cli/progress.hpp"
#include "harness/cli/stat_options.hpp"

namespace harness::cli {
namespace {

void add_context(const StatOptions& options, const Workload& subject, const Choice& choice,
                 Run& run) {
  describe_launch(options, subject, options.output.label, run);
  if (!choice.reason.empty()) run.engine.emplace_back("chosen_because", choice.reason);
  if (!choice.warning.empty()) warn(run, choice.warning);
}

/// The runs of one `stat`: warm-ups, then those that count.
class Series {
 public:
  Series(const StatOptions& options, Runner& runner, Supervisor& supervisor, Output& output)
      : options_(options), runner_(runner), supervisor_(supervisor), output_(output) {
    if (options.repeats > 1 || options.warm_ups > 0) input_.emplace();
  }

  Execution measure() {
    std::vector<Run> runs;
    std::string warm_up_failure;
    for (int index = -options_.warm_ups;; ++index) {
      Execution latest = measure_once(index);
      const bool cut_short = was_stopped(latest.ending);
      if (cut_short && runs.empty()) return latest;
      if (index >= 0 && !cut_short) runs.push_back(latest.run);
      if (index < 0 && !failure_of(latest.run).empty()) warm_up_failure = failure_of(latest.run);
      if (!cut_short && index + 1 < options_.repeats) {
        latest.ending.interrupt = supervisor_.pending_interrupt();
        if (latest.ending.interrupt == 0) continue;
      }
      if (!runs.empty()) latest.run = merge_repeats(runs);
      if (was_stopped(latest.ending)) record_stop(runs.size(), latest.ending, latest.run);
      if (!warm_up_failure.empty() && failure_of(latest.run).empty())
        mark_incomplete(latest.run, "a warm-up run " + warm_up_failure);
      return latest;
    }
  }

 private:
  void record_stop(size_t finished, const ExitStatus& ending, Run& run) const {
    mark_incomplete(run, fmt::format("{} after {} of {} runs",
                                     ending.timed_out ? "stopped by --timeout" : "interrupted",
                                     finished, options_.repeats));
    run.exit_status = ending.timed_out ? ending.exit_status : 128 + ending.interrupt;
    run.signal = ending.timed_out ? ending.signal : ending.interrupt;
  }

  /// `index` is negative for a warm-up.
  Execution measure_once(int index) {
    if (input_) input_->rewind();
    std::optional<Intervals> intervals;
    if (options_.interval && index >= 0) {
      intervals = {*options_.interval,
                   [this](Duration elapsed, const std::vector<Counter>& counts) {
                     output_.write_interval(elapsed, counts);
                   }};
    } else if (options_.progress && !options_.interval && Progress::possible()) {
      progress_.start_run(index < 0 ? "warming up"
                          : options_.repeats > 1
                              ? fmt::format("run {} of {}", index + 1, options_.repeats)
                              : "");
      intervals = {Progress::kPeriod, [this](Duration, const std::vector<Counter>& counts) {
                     progress_.advance(counts);
                   }};
    }
    Execution measurement = runner_.measure(supervisor_, intervals);
    analyse(measurement);
    return measurement;
  }

  const StatOptions& options_;
  Runner& runner_;
  Supervisor& supervisor_;
  Output& output_;
  Progress progress_;
  std::optional<RepeatedInput> input_;
};

/// Throws if no counter has a value, with the most telling reason.
void require_a_value(const Run& run, const Choice& choice) {
  std::vector<Counter> counters = run.counters;
  for (const Region& region : run.regions) {
    if (!run.counters.empty()) break;  // regions decide only for a probe, which has nothing else
    counters.insert(counters.end(), region.counters.begin(), region.counters.end());
  }
  if (run.counters.empty()) counters.insert(counters.end(), run.memory.begin(), run.memory.end());
  const auto has_value = [](const Counter& counter) { return counter.value.has_value(); };
  if (std::any_of(counters.begin(), counters.end(), has_value)) return;
  if (counters.empty()) throw Error("the program's probe counts no event", "give it some");
  const auto missed = std::find_if(counters.begin(), counters.end(),
                                   [](const Counter& counter) { return counter.supported; });
  if (missed != counters.end()) throw Error(missed->reason, missed->remedy);
  const Counter& first = counters.front();
  throw Error(
      fmt::format("cannot measure {}{}: {}", quote(first.name),
                  counters.back().name != first.name ? " or any other event" : "", first.reason),
      choice.warning.empty() ? first.remedy : choice.warning);
}

}  // namespace

int run_stat(const Arguments& arguments) {
  std::optional<StatOptions> options = parse_stat_options(arguments);
  if (!options) return EXIT_SUCCESS;
  // A probe has names of its own.
  if (options->engine.backend != Backend::Probe) {
    perf_event::check_event_names(options->events, {"rep-iterations"});
  }
  check_cpus(options->cpus);
  const Workload subject = subject_of(*options, {.pids = options->pids,
                                                 .events = options->events,
                                                 .default_events = options->default_events,
                                                 .cpus = options->cpus});
  choose_core(subject, options->engine.qemu);
  Output output(options->output, {subject.file});
  const Choice choice = choose_backend(subject, options->engine);

  Supervisor supervisor;
  Execution measurement{.run = choice.runner->preflight()};
  if (measurement.run.counters.size() < subject.job.events.size()) {
    output.announce(measurement.run.warnings);
    measurement = Series(*options, *choice.runner, supervisor, output).measure();
  } else {
    mark_incomplete(measurement.run, "nothing was run or watched, as there was nothing to count");
  }
  add_context(*options, subject, choice, measurement.run);
  output.write_runs({{measurement.run}});

  const int status = exit_status_of(supervisor, measurement);
  const bool has_crashed = options->engine.backend == Backend::Probe &&
                           signal_in_status(measurement.ending.exit_status.value_or(0)) != 0;
  if ((!was_stopped(measurement.ending) && !has_crashed) || options->command.empty()) {
    require_a_value(measurement.run, choice);
  }
  return status;
}

}  // namespace harness::cli
