#include "harness/measure/compare/remote.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <set>

#include "backends/runner/region_channel.hpp"
#include "harness/analysis/repeats.hpp"
#include "harness/base/text.hpp"
#include "harness/measure/compare/merge.hpp"
#include "harness/measure/compare/program_input.hpp"
#include "harness/measure/compare/program_output.hpp"
#include "harness/measure/measure.hpp"
#include "harness/result/input/result_file.hpp"

namespace harness::measure {
namespace {

using namespace std::chrono_literals;
using Reports = std::vector<ssh::StepReport>;

// Exit statuses of `harness stat` and of the shell there.
constexpr int kHarnessFailed = 125;
constexpr int kNotExecutable = 126;
constexpr int kNotFound = 127;

// The folders of the two programs on the other machine.
constexpr const char* kPlainFolder = "plain";
constexpr const char* kProbeFolder = "probe";

/// The list that parse_event_list reads as these events.
std::string event_list_of(const std::vector<Event>& events) {
  std::string list;
  std::optional<int> group;
  for (const Event& event : events) {
    if (group && event.group != group) list += '}';
    if (!list.empty()) list += ',';
    if (event.group && event.group != group) list += '{';
    group = event.group;
    // A name is the event as it was typed, unless it is from a `name=` term. Copies end in "#2".
    list += event.name.starts_with(event.base)
                ? event.name.substr(0, event.name.find('#', event.base.size()))
                : event.base + event.modifiers;
  }
  return group ? list + '}' : list;
}

std::string cpu_list_of(const Request& request) {
  return fmt::format("{}", fmt::join(request.cpus, ","));
}

ssh::Step stat_step(const CompareRequest& compare, const Entry& entry, Pass pass, Request request) {
  request.command.front() = compare.program_name;
  Words command = {entry.machine->harness, "stat", "--no-progress", "-o", "/dev/null"};
  append(command, {"--save", std::string(ssh::kResultFile)});
  append(command, stat_arguments(request));
  return {.command = command,
          .path_folder = pass == Pass::Regions ? kProbeFolder : kPlainFolder,
          .keeps_output = pass != Pass::Regions};
}

std::vector<ssh::Step> harness_steps(const CompareRequest& compare, const Host& host,
                                     const Entry& entry) {
  std::vector<Pass> passes = timed_passes(compare, host, entry);
  passes.insert(passes.begin(), Pass::First);
  return transformed(passes, [&](Pass pass) {
    return stat_step(compare, entry, pass,
                     pass_request(compare, host, entry, pass, entry.request.backend));
  });
}

Facts output_in(const ssh::StepReport& report, int runs) {
  OutputDigest output(runs);
  output.add(report.output);
  return output.facts();
}

/// The last of harness's own lines among a step's messages, without its prefix.
std::string error_in(std::string_view messages) {
  constexpr std::string_view kPrefix = "harness: ";
  const size_t start = messages.rfind(kPrefix);
  if (start == std::string_view::npos) return "";
  return printable(split(messages.substr(start + kPrefix.size()), '\n').front());
}

/// The run that `harness stat` saved. Throws the error that it printed if it saved none.
Run read_step(const ssh::StepReport& report, int runs) {
  const int status = report.outcome.status;
  const std::string error = error_in(report.outcome.messages);
  if (report.result.empty()) {
    if (!error.empty()) throw Error(error, "");
    throw Error(fmt::format("harness stat ended with status {} and no result", status),
                "run the program under harness stat to see why");
  }
  Run run = read_result(report.result, "the result of harness stat").runs.front();
  if (status == kHarnessFailed && run.exit_status != kHarnessFailed) mark_incomplete(run, error);
  name_clocks(run);
  run.output = output_in(report, runs);
  return run;
}

/// The first step is the warm-up.
std::vector<ssh::Step> probe_steps(const CompareRequest& compare, const Host& host,
                                   const Entry& entry, const Request& request) {
  const bool is_exact = host.can(request.backend, &Capabilities::exact);
  if (is_exact || !request.function.empty()) {
    throw Error(
        "exact counts need harness on that machine, and it is not on its PATH",
        std::string("install it there, or drop ") + (is_exact ? "--backend" : "--function"));
  }
  Words command;
  if (!request.cpus.empty()) command = {"taskset", "-c", cpu_list_of(request)};
  append(command, {"env", "-i"});
  append(command, clean_environment());
  append(command, request.variables);
  if (!request.events.empty()) {
    command.push_back("HARNESS_EVENTS=" + event_list_of(request.events) + ",time");
  }
  command.push_back("HARNESS_OUTPUT=" + std::string(ssh::kResultFile));
  command.push_back(fmt::format("../{}/{}", kPlainFolder, compare.program_name));
  append(command, with_values(compare.arguments, entry.parameters));
  std::vector<ssh::Step> steps(static_cast<size_t>(request.repeats) + 1,
                               {.command = command, .timeout = request.timeout});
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
  record_exit({.exit_status = outcome.status,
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
  std::vector<Run> runs = transformed(reports, read_probe_report);
  const std::optional<int> warm_up = runs.front().exit_status;
  if (runs.size() > 1) runs.erase(runs.begin());
  Run run = merge_repeats(runs);
  if (warm_up != run.exit_status) {
    mark_incomplete(run, "the warm-up ended with status " + std::to_string(warm_up.value_or(0)));
  }
  run.machine = entry.machine->facts;
  run.output = output_in(reports.front(), 1);
  const auto main = std::ranges::find(run.regions, build::kMainRegion, &Region::name);
  if (main != run.regions.end()) {
    run.phases.push_back({"main", main->counters});
    run.regions.erase(main);
  }
  return run;
}

/// Each run has its own timeout on the machine. This one is for a machine that stops answering.
std::optional<Duration> session_timeout(const Request& request) {
  if (!request.timeout || *request.timeout >= 24h * 365 / (request.repeats + 1.0)) return {};
  return (*request.timeout + 1s) * (2 * int64_t{request.repeats} + 3) + 1min;
}

}  // namespace

ssh::RemoteJob shared_files(const CompareRequest& compare) {
  ssh::RemoteJob shared{.input = read_program_input(compare.input)};
  std::set<std::string> names;
  for (const std::string& path : compare.copied) {
    if (!names.insert(file_name(path)).second) {
      throw Error("two files of --ssh-copy are named " + quote(file_name(path)), "rename one");
    }
    shared.files.push_back({std::string(ssh::kWorkFolder), file_name(path), contents_of(path)});
  }
  return shared;
}

ssh::RemoteJob with_programs(ssh::RemoteJob shared, const Entry& entry) {
  const std::string name = file_name(entry.program);
  shared.files.push_back({kPlainFolder, name, contents_of(entry.program)});
  if (!entry.probe_program.empty()) {
    shared.files.push_back({kProbeFolder, name, contents_of(entry.probe_program)});
  }
  return shared;
}

Words stat_arguments(const Request& request) {
  Words words;
  const auto add = [&](const char* option, const std::string& value) {
    if (!value.empty()) append(words, {option, value});
  };
  add("--backend", request.backend);
  add("-e", event_list_of(request.events));
  if (request.mix) words.emplace_back("--mix");
  add("--function", request.function);
  if (request.models.caches) add("--cache", to_string(*request.models.caches));
  add("--core", request.models.core);
  add("--cpu", request.engine.cpu);
  if (const unsigned bits = request.engine.vector_bits) add("--vector-bits", std::to_string(bits));
  add("--sysroot", request.engine.sysroot);
  if (request.timeout) {
    const auto limit = std::chrono::ceil<std::chrono::milliseconds>(*request.timeout);
    add("--timeout", std::to_string(limit.count()) + "ms");
  }
  if (request.clean_environment) words.emplace_back("--clean-env");
  for (const std::string& variable : request.variables) add("--env", variable);
  if (request.repeats != 1) add("-r", std::to_string(request.repeats));
  if (request.warm_ups != 0) add("--warmup", std::to_string(request.warm_ups));
  if (const uint64_t usual = request.iterations.usual) add("--iterations", std::to_string(usual));
  for (const auto& [name, count] : request.iterations.by_name) {
    add("--iterations", fmt::format("{}={}", name, count));
  }
  add("--pin", cpu_list_of(request));
  words.emplace_back("--");
  append(words, request.command);
  return words;
}

Run run_remotely(const CompareRequest& compare, const RunSteps& run_steps, const Entry& entry,
                 const Request& request) {
  const ssh::Step step = stat_step(compare, entry, Pass::First, request);
  return read_step(run_steps({step}, session_timeout(request)).front(), 1);
}

void measure_remotely(const CompareRequest& compare, const Host& host, const RunSteps& run_steps,
                      Entry& entry) {
  const bool has_harness = !entry.machine->harness.empty();
  const Reports reports = run_steps(has_harness ? harness_steps(compare, host, entry)
                                                : probe_steps(compare, host, entry, entry.request),
                                    session_timeout(entry.request));
  Run run = has_harness ? read_step(reports.front(), 1) : read_probe_reports(entry, reports);
  run.machine.emplace_back("ssh", entry.machine->connection.destination);
  adopt_first_pass(compare, {std::move(run), reports.front().outcome.messages}, entry);
  if (!has_harness) return;
  std::vector<Pass> timed = timed_passes(compare, host, entry);
  timed.resize(std::min(timed.size(), reports.size() - 1));  // a step that fails is the last
  size_t step = 0;
  const auto read_next = [&](Pass) {
    return read_step(reports[++step], entry.request.repeats + 1);
  };
  add_timed_passes(compare, timed, read_next, entry.run.backend == host.hardware_backend(), entry);
}

}  // namespace harness::measure
