
#include "backends/perf_event/backend.hpp"
#include "backends/perf_event/sampler.hpp"
#include "harness/analysis/run/analyse.hpp"
#include "harness/base/error.hpp"
#include "harness/base/text.hpp"
#include "harness/cli/commands.hpp"
#include "harness/cli/common_options.hpp"
#include "harness/cli/launch.hpp"
#include "harness/cli/option_values.hpp"
#include "harness/cli/profile/probed.hpp"
#include "harness/cli/progress.hpp"
#include "harness/cli/report/result_output.hpp"

namespace harness::cli {
namespace {

constexpr std::string_view kModelledEvents =
    "cycles,L1-icache-load-misses,L1-dcache-load-misses,L1-dcache-store-misses,cache-misses,branch-"
    "misses";

struct ProfileOptions : LaunchOptions {
  std::vector<Event> events;
  bool samples = false;
  std::string sampling_option;  ///< one that was given and needs --sample
  perf_event::Sampling sampling;
  bool progress = true;
  ProfileSelection selection;
  OutputOptions output{.parts = all_result_parts()};
};

std::vector<Option> what_to_record(ProfileOptions& options) {
  qemu::Options& engine = options.engine.qemu;
  const auto sampling_number = [&options](const std::string& option, Given text) {
    options.sampling_option = option;
    return static_cast<uint64_t>(parse_count(option, text, 1));
  };
  return {
      {"-d,--detailed", "", "Add modelled cycles, and cache and branch misses",
       [&](Given) { engine.models = true; }},
      {"-e,--event", "EVENT,...", "Model only these; with --sample, the one event to sample",
       [&](Given list) { parse_event_list(list, options.events); }, event_names},
      cache_option(engine.caches),
      core_option(engine.core),
      {"--sample", "", "Sample real time, or an event, on this CPU",
       [&](Given) { options.samples = true; }},
      {"-F,--frequency", "N", "Take about N samples a second",
       [&, sampling_number](Given rate) {
         options.sampling.frequency = sampling_number("-F", rate);
       }},
      {"--period", "N", "Take one every N events instead",
       [&, sampling_number](Given events) {
         options.sampling.period = sampling_number("--period", events);
       }},
      {"--buffer", "SIZE", "Room for samples on each CPU: 256K",
       [&](Given size) {
         options.sampling_option = "--buffer";
         options.sampling.buffer_bytes = parse_bytes("--buffer", size);
       }},
  };
}

void check_profile_options(ProfileOptions& options) {
  if (options.command.empty())
    throw Error("no program to profile", "name one, as in: harness profile ./program");
  perf_event::check_event_names(options.events, {"rep-iterations"});
  Backend& backend = options.engine.backend;
  if (backend == Backend::QemuLog)
    throw Error("QEMU's log gives no profile", "use --backend qemu, or --sample");
  options.samples = options.samples || backend == Backend::Perf;
  if (!options.samples) {
    if (!options.sampling_option.empty())
      throw Error(options.sampling_option + " needs --sample", "add that");
    return;
  }
  const qemu::Options& engine = options.engine.qemu;
  refuse_together(backend == Backend::Probe, "--sample", "--backend probe");
  refuse_together(backend == Backend::Qemu, "--sample", "--backend qemu");
  refuse_together(backend == Backend::Native, "--sample", "--backend native");
  refuse_together(engine.models, "--sample", "-d");
  refuse_together(engine.caches || !engine.core.empty(), "--sample", "--cache or --core");
  if (options.events.size() > 1)
    throw Error("--sample takes one event", "sample each in a run of its own");
  refuse_together(options.sampling.frequency != 0 && options.sampling.period != 0, "-F",
                  "--period");
  if (!options.events.empty()) options.sampling.event = options.events.front();
  backend = Backend::Perf;
}

Syntax bind_profile(ProfileOptions& options) {
  const Option backend = backend_option(options.engine.backend,
                                        "native or qemu (the default is the faster); perf, which "
                                        "is --sample; or probe, if it is instrumented",
                                        {Backend::QemuLog});
  std::vector<Option> output = list_output_options(options.output, true);
  output.push_back(no_progress_option(options.progress));
  return {.command = "profile",
          .description = "Run a program and find its costly functions, call graph and coverage",
          .usages = {"[--] PROGRAM [ARGS]"},
          .operands = Operands::Program,
          .groups = {{"What to record", what_to_record(options)},
                     running_options(options, backend),
                     emulator_options(options),
                     selection_options(options.selection),
                     {"Output", std::move(output)}},
          .examples = {{"Exact instructions, by function", "harness profile ./kernel"},
                       {"With modelled cycles and misses, as a page",
                        "harness profile -d --save profile.json -o profile.html ./kernel"},
                       {"The lines of one function of firmware",
                        "harness profile --target cortex-m4 --stop-at idle --annotate fir fw.elf"},
                       {"Real time, by sampling", "harness profile --sample ./kernel 20000"}}};
}

std::optional<ProfileOptions> parse_profile_options(const Arguments& arguments) {
  ProfileOptions options;
  std::optional<Parsed> parsed = parse_arguments(bind_profile(options), arguments);
  if (!parsed) return std::nullopt;
  options.command = std::move(parsed->operands);
  check_profile_options(options);
  return options;
}

std::vector<Event> events_to_count(const ProfileOptions& options) {
  const qemu::Options& engine = options.engine.qemu;
  std::vector<Event> events;
  parse_event_list("instructions", events);
  if (engine.models || (options.events.empty() && (engine.caches || !engine.core.empty()))) {
    parse_event_list(kModelledEvents, events);
  }
  for (const Event& event : options.events) {
    if (event.base == "instructions") continue;
    if (!exact::is_counted_by_function(event)) {
      throw Error("an exact profile has no " + quote(event.name) + " by function",
                  "name cycles or a kind of miss, or take it on a real CPU with --sample");
    }
    parse_event_list(event.name, events);
  }
  return events;
}

Execution take_samples(const ProfileOptions& options, const Workload& subject,
                       std::optional<Supervisor>& supervisor) {
  if (is_firmware(subject) || (subject.target != nullptr && subject.target != host_target() &&
                               subject.target->bits == 64)) {
    throw Error("only a program that this CPU runs can be sampled",
                "drop --sample, for an exact profile");
  }
  choose_backend(subject, options.engine);  // refuses the options of an emulator
  return perf_event::sample(subject.job, options.sampling, supervisor.emplace());
}

Execution follow_calls(ProfileOptions& options, const Workload& subject,
                       std::optional<Supervisor>& supervisor) {
  options.engine.qemu.follows_calls = true;
  choose_core(subject, options.engine.qemu);
  const Choice choice = choose_backend(subject, options.engine);
  Execution measurement;
  {
    Progress progress;
    std::optional<Intervals> intervals;
    if (options.progress && Progress::possible()) {
      progress.start_run("");
      intervals = {Progress::kPeriod,
                   [&](Duration, const std::vector<Counter>& counts) { progress.advance(counts); }};
    }
    measurement = choice.runner->measure(supervisor.emplace(), intervals);
  }
  if (!choice.warning.empty()) warn(measurement.run, choice.warning);
  return measurement;
}

Execution record(ProfileOptions& options, const Workload& subject,
                 std::optional<Supervisor>& supervisor) {
  const std::string& path = subject.program.value().path;
  const std::optional<ElfFile> elf = ElfFile::open(path);
  const std::optional<ProbeTable> table = elf ? probes_in(*elf, path) : std::nullopt;
  const Backend backend = options.engine.backend;
  if (!table) {
    if (backend == Backend::Probe)
      throw Error(quote(path) + " has no probes to give a profile",
                  "add them with harness instrument, or drop --backend");
    return options.samples ? take_samples(options, subject, supervisor)
                           : follow_calls(options, subject, supervisor);
  }
  const qemu::Options& engine = options.engine.qemu;
  if (options.samples || is_exact(backend) || engine.models || !options.events.empty() ||
      engine.caches || !engine.core.empty()) {
    throw Error(quote(path) + " is instrumented, so its own probes give its profile",
                "for samples, models or exact counts, name the program that it was made from");
  }
  return run_probed(options, subject, *table, supervisor);
}

[[noreturn]] void refuse_empty(const Run& run) {
  const Counter& total = run.counters.front();
  if (!total.value) throw Error("there is no profile: " + total.reason, total.remedy);
  throw Error(
      "there is no profile: the program left processes running, or ran too much different code",
      "profile one process that ends by itself");
}

}  // namespace

Syntax profile_syntax() { return unbound(bind_profile); }

int run_profile(const Arguments& arguments) {
  std::optional<ProfileOptions> options = parse_profile_options(arguments);
  if (!options) return EXIT_SUCCESS;
  const Workload subject = subject_of(
      *options, {.events = options->samples ? std::vector<Event>() : events_to_count(*options)});
  Output output(options->output, {subject.file});
  check_selection(options->selection, output);
  std::optional<Supervisor> supervisor;
  Execution measurement = record(*options, subject, supervisor);
  analyse(measurement);
  Run& run = measurement.run;
  describe_launch(*options, subject, options->output.label, run);
  const Result result{{run}};
  output.save(result);  // first, since a name that the report cannot find must not cost the run
  if (!run.profile) refuse_empty(run);
  write_result(output, result, options->selection);
  return exit_status_of(supervisor.value(), measurement);
}

}  // namespace harness::cli
