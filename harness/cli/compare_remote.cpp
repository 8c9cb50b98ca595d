#include "harness/cli/compare_remote.hpp"

#include <algorithm>

#include "backends/runner/probe_report.hpp"
#include "harness/analysis/repeats.hpp"
#include "harness/base/text.hpp"
#include "harness/cli/compare_passes.hpp"
#include "harness/cli/exit_status.hpp"
#include "harness/cli/launch.hpp"
#include "harness/cli/program_output.hpp"

namespace harness::cli {
namespace {

using namespace std::chrono_literals;
using Reports = std::vector<ssh::StepReport>;

std::vector<Pass> all_passes(const CompareOptions& options, const Entry& entry) {
  std::vector<Pass> passes = timed_passes(options, entry);
  passes.insert(passes.begin(), Pass::First);
  return passes;
}

std::vector<ssh::Step> harness_steps(const CompareOptions& options, const Entry& entry) {
  std::vector<ssh::Step> steps;
  for (const Pass pass : all_passes(options, entry)) {
    Words command = {entry.machine->harness, "stat", "--save", std::string(ssh::kResultFile)};
    append(command, stat_options(options, entry, pass, options.backend));
    append(command, {"--", options.program_name});
    append(command, options.arguments);
    steps.push_back({.command = command,
                     .path_folder = pass == Pass::Regions ? "probe" : "plain",
                     .keeps_output = pass != Pass::Regions});
  }
  return steps;
}

Facts output_in(const ssh::StepReport& report, int runs) {
  OutputDigest output(runs);
  output.add(report.output);
  return output.facts();
}

Run read_step(const ssh::StepReport& report, int runs) {
  Run run = read_pass(report.outcome, report.result);
  run.output = output_in(report, runs);
  return run;
}

Run read_harness_reports(const CompareOptions& options, const Entry& entry,
                         const Reports& reports) {
  Run run = read_step(reports.front(), 1);
  const bool has_pmu = run.backend == "perf";
  const std::vector<Pass> passes = all_passes(options, entry);
  for (size_t index = 1; index < std::min(reports.size(), passes.size()); ++index) {
    if (!is_worth_timing(options, run)) break;
    try {
      merge_pass(run, read_step(reports[index], options.repeats + 1), passes[index], has_pmu);
    } catch (const Error& error) {
      warn(run, std::string("not timed: ") + error.what());
    }
  }
  return run;
}

/// The first is the warm-up.
std::vector<ssh::Step> probe_steps(const CompareOptions& options) {
  if (is_exact(options.backend) || !options.function.empty()) {
    throw Error("exact counts need harness on that machine, and it is not on its PATH",
                "install it there, or drop " +
                    std::string(is_exact(options.backend) ? "--backend" : "--function"));
  }
  Words command;
  if (!options.pin.empty()) command = {"taskset", "-c", options.pin};
  append(command, {"env", "-i"});
  append(command, clean_environment());
  append(command, options.variables);
  if (!options.events.empty()) {
    command.push_back("HARNESS_EVENTS=" + join(options.events, ",") + ",time");
  }
  command.push_back("HARNESS_OUTPUT=" + std::string(ssh::kResultFile));
  command.push_back("../plain/" + options.program_name);
  append(command, options.arguments);
  std::vector<ssh::Step> steps(static_cast<size_t>(options.repeats) + 1,
                               {.command = command, .timeout = options.timeout});
  steps.front().keeps_output = true;
  return steps;
}

Run read_probe_report(const ssh::StepReport& report) {
  const Outcome& outcome = report.outcome;
  if (report.result.empty() && (outcome.status == kNotExecutable || outcome.status == kNotFound)) {
    throw Error("the program did not start: " + printable(trim(outcome.messages)),
                "link it statically, and let that machine's $TMPDIR or /tmp allow programs");
  }
  Run run{.backend = "probe"};
  record_ending({.exit_status = outcome.status,
                 .signal = signal_in_status(outcome.status),
                 .timed_out = outcome.timed_out},
                run);
  add_probe_report(report.result, {.default_events = true}, "", run);
  if (run.regions.empty() && !outcome.timed_out && run.signal == 0) {
    mark_incomplete(run,
                    "harness is not on that machine's PATH, and the program reported no region; "
                    "install harness there, link harness/harness.c, or give the sources");
  }
  return run;
}

Run read_probe_reports(const Entry& entry, const Reports& reports) {
  std::vector<Run> runs;
  for (const ssh::StepReport& report : reports) runs.push_back(read_probe_report(report));
  const std::optional<int> warm_up = runs.front().exit_status;
  if (runs.size() > 1) runs.erase(runs.begin());
  Run run = merge_repeats(runs);
  if (warm_up != run.exit_status) {
    mark_incomplete(run, "the warm-up ended with status " + std::to_string(warm_up.value_or(0)));
  }
  run.machine = entry.machine->facts;
  run.output = output_in(reports.front(), 1);
  const auto main = std::find_if(run.regions.begin(), run.regions.end(), [](const Region& region) {
    return region.name == build::kMainRegion;
  });
  if (main != run.regions.end()) {
    run.phases.push_back({"main", main->counters});
    run.regions.erase(main);
  }
  return run;
}

}  // namespace

void measure_remotely(const CompareOptions& options, const ssh::RemoteJob& shared,
                      const Workspace& workspace, Entry& entry) {
  const bool has_harness = !entry.machine->harness.empty();
  const std::string& name = options.program_name;
  ssh::RemoteJob errand = shared;
  errand.steps = has_harness ? harness_steps(options, entry) : probe_steps(options);
  errand.files.push_back({"plain", name, contents_of(entry.folder + "/" + name)});
  if (!entry.probe_folder.empty()) {
    errand.files.push_back({"probe", name, contents_of(entry.probe_folder + "/" + name)});
  }
  // Each run has its own limit there. This one is for a machine that has stopped answering.
  std::optional<Duration> patience;
  if (options.timeout && *options.timeout < 24h * 365 / (options.repeats + 1.0)) {
    patience = (*options.timeout + 1s) * (2 * int64_t{options.repeats} + 3) + 1min;
  }
  const Reports reports = ssh::perform(entry.machine->connection, errand, patience, workspace);

  Run run = has_harness ? read_harness_reports(options, entry, reports)
                        : read_probe_reports(entry, reports);
  run.machine.emplace_back("ssh", entry.machine->connection.destination);
  adopt_run(options, std::move(run), reports.front().outcome, entry);
}

}  // namespace harness::cli
