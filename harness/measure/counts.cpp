#include <fmt/format.h>

#include <algorithm>

#include "harness/analysis/compare/comparable.hpp"
#include "harness/analysis/repeats.hpp"
#include "harness/base/repeated_input.hpp"
#include "harness/base/text.hpp"
#include "harness/measure/session.hpp"

namespace harness::measure {
namespace {

void record_stop(size_t finished, int repeats, const ExitStatus& exit, Run& run) {
  mark_incomplete(
      run, fmt::format("{} after {} of {} runs",
                       exit.timed_out ? "stopped by --timeout" : "interrupted", finished, repeats));
  run.exit_status = exit.timed_out ? exit.exit_status : 128 + exit.interrupt;
  run.signal = exit.timed_out ? exit.signal : exit.interrupt;
}

/// Runs the warm-ups and then the runs that count, and merges those. A run that is cut short ends
/// the series, and is reported only if none has finished before it.
Execution run_series(Session& session, Runner& runner) {
  const Job& job = session.job();
  Supervisor& supervisor = session.supervisor();
  std::optional<RepeatedInput> input;
  if (job.repeats > 1 || job.warm_ups > 0) input.emplace();
  std::vector<Run> runs;
  std::string warm_up_failure;
  for (int index = -job.warm_ups;; ++index) {
    if (input) input->rewind();
    Execution latest = session.run(runner, index);
    const bool cut_short = was_stopped(latest.exit);
    if (cut_short && runs.empty()) return latest;
    if (index >= 0 && !cut_short) runs.push_back(latest.run);
    if (index < 0 && !failure_of(latest.run).empty()) warm_up_failure = failure_of(latest.run);
    if (!cut_short && index + 1 < job.repeats) {
      latest.exit.interrupt = supervisor.pending_interrupt();
      if (latest.exit.interrupt == 0) continue;
    }
    if (!runs.empty()) latest.run = merge_repeats(runs);
    if (was_stopped(latest.exit)) record_stop(runs.size(), job.repeats, latest.exit, latest.run);
    if (!warm_up_failure.empty() && failure_of(latest.run).empty())
      mark_incomplete(latest.run, "a warm-up run " + warm_up_failure);
    return latest;
  }
}

/// The most telling reason, if no counter has a value.
std::optional<Error> why_no_value(const Run& run, const Choice& choice) {
  std::vector<Counter> counters = run.counters;
  if (run.counters.empty()) {  // a program's own probe reports only regions and memory
    for (const Region& region : run.regions) append(counters, region.counters);
    append(counters, run.memory);
  }
  const auto has_value = [](const Counter& counter) { return counter.value.has_value(); };
  if (std::ranges::any_of(counters, has_value)) return std::nullopt;
  if (counters.empty()) return Error("the program's probe counts no event", "give it some");
  if (const Counter* missed = find_first(counters, &Counter::supported))
    return Error(missed->reason, missed->remedy);
  const Counter& first = counters.front();
  return Error(
      fmt::format("cannot measure {}{}: {}", quote(first.name),
                  counters.back().name != first.name ? " or any other event" : "", first.reason),
      choice.warning.empty() ? first.remedy : choice.warning);
}

}  // namespace

Measured measure_counts(Session& session) {
  Job job = session.job();
  const Choice choice = session.choose(job);
  const std::unique_ptr<Runner> runner = choice.backend->make(job);

  Execution execution{.run = runner->preflight()};
  if (execution.run.counters.size() < job.events.size()) {
    if (session.hooks().on_warnings) session.hooks().on_warnings(execution.run.warnings);
    execution = run_series(session, *runner);
  } else {
    mark_incomplete(execution.run,
                    "the program was not run, since none of the events can be counted");
  }
  // A run that was stopped, or that crashed before its own probe could report, has said why.
  const bool is_explained = was_stopped(execution.exit) ||
                            (choice.backend->can.own_probe &&
                             signal_in_status(execution.exit.exit_status.value_or(0)) != 0);

  Measured measured = session.finish(std::move(execution));
  if (!choice.reason.empty()) measured.run.engine.emplace_back(fact::kChosenBecause, choice.reason);
  if (!choice.warning.empty()) warn(measured.run, choice.warning);
  if (!is_explained || job.command.empty()) measured.failure = why_no_value(measured.run, choice);
  return measured;
}

}  // namespace harness::measure
