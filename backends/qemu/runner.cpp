
#include <algorithm>
#include <csignal>
#include <functional>

#include "backends/exact/function_lookup.hpp"
#include "backends/exact/intervals.hpp"
#include "backends/exact/result_builder.hpp"
#include "backends/qemu/backend.hpp"
#include "backends/qemu/cpu_choice.hpp"
#include "backends/qemu/emulator.hpp"
#include "backends/qemu/engine.hpp"
#include "backends/runner/region_channel.hpp"
#include "harness/base/text.hpp"
#include "harness/binary/elf_file.hpp"
#include "harness/binary/libraries.hpp"

namespace harness::qemu {
namespace {

/// Firmware that is run as a Linux program faults within this many instructions, as a rule.
constexpr uint64_t kEarly = 1000;

/// On x86-64 these map terabytes of shadow memory, and QEMU takes all the real memory to track it.
void refuse_sanitizers(const Executable& program) {
  if (exact::isa_of(*target_of(program)) != InstructionSet::X86_64) return;
  const std::optional<ElfFile> elf = ElfFile::open(program.path);
  if (!elf) return;
  std::vector<std::string> names = elf->imports();
  for (const CodeSymbol& symbol : elf->code_symbols()) names.push_back(symbol.name);
  for (const std::string& name : names) {
    if (name != "__asan_init" && name != "__tsan_init" && name != "__msan_init") continue;
    throw Error(quote(program.path) + " is built with a sanitizer, which QEMU cannot run",
                "build it without -fsanitize");
  }
}

std::string chosen_sysroot(const Target& target, const Job& job) {
  std::string sysroot = job.engine.sysroot;
  if (sysroot.empty() && &target != host_target()) {
    sysroot = lookup(current_environment(), "QEMU_LD_PREFIX").value_or("");
  }
  return sysroot.empty() ? "" : absolute_path(sysroot);
}

LibrarySearch library_search(const Job& job) {
  const Target& target = *target_of(*job.program);
  return {find_sysroot(*job.program, chosen_sysroot(target, job)), target.triplet,
          lookup(job.environment, "LD_LIBRARY_PATH").value_or("")};
}

/// The settings for a program of the target `own`, and for those of the others that it may exec.
Settings settings_for(const Job& job, const Target& own, const Emulator& emulator,
                      const std::string& cpu, const std::string& sysroot) {
  Settings settings{.plugin = plugin_path(),
                    .function = job.function,
                    .reverses_environment = reverses_environment(emulator.version),
                    .emulations = {{own.name, emulator.path, cpu, sysroot}},
                    .follows_calls = job.observe == Observe::Calls,
                    .follows_memory = job.observe == Observe::Memory,
                    .pools = job.memory.pools,
                    .tracks_each_page = tracks_each_page(emulator.version)};
  for (const Target& other : linux_targets()) {
    const auto path = &other != &own ? locate_emulator(other) : std::nullopt;
    // Reading its symbols spares every run from starting them all.
    if (!path || exports_plugin_api(*path) == false) continue;
    settings.emulations.push_back({other.name, *path, other.emulated_cpu, ""});
  }
  return settings;
}

/// For the endings that look like the program's fault, and may well be QEMU's.
void blame_emulator(const exact::Observations& observed, const ExitStatus& ending,
                    const Target& target, Run& run) {
  if (ending.signal == SIGABRT && !observed.has_sent_ending_signal && !was_stopped(ending)) {
    mark_incomplete(run,
                    "the program did not call abort, so QEMU itself has failed, unless the signal "
                    "came from outside; see its message above, and try another version of it");
  }
  const auto is_in_handler = [](const exact::FaultSite& place) { return place.is_in_handler; };
  if (ending.signal == SIGSEGV && exact::isa_of(target) == InstructionSet::X86_64 &&
      std::ranges::any_of(observed.faults, is_in_handler)) {
    mark_incomplete(
        run,
        "the fault may be the emulator's: it came in a signal handler, whose stack some versions "
        "of qemu-x86_64 misalign; check the program with harness stat --backend native");
  }
}

constexpr std::string_view kGetPlugins = "use a QEMU with plugins, which harness setup gets";
constexpr exact::Limits kLogLimits{
    .models = {{"QEMU's log shows too little to model it", kGetPlugins}},
    .rep_iterations = {{"QEMU's log does not show them", kGetPlugins}},
    .edges = {{"QEMU's log gives no instruction mix", "use a QEMU with plugins"}}};

class QemuRunner final : public Runner {
 public:
  QemuRunner(Job job, bool uses_log)
      : job_(std::move(job)),
        program_(*job_.program),
        target_(*target_of(program_)),
        emulator_(choose_emulator(target_, job_.engine.emulator)),
        cpu_(choose_cpu(emulator_, target_, job_.engine.cpu, job_.engine.vector_bits)),
        from_log_(uses_log || !emulator_.plugin_api) {
    if (job_.default_events && exact::isa_of(target_) == InstructionSet::X86_64 && !from_log_) {
      parse_event_list(kRepIterations, job_.events);
    }
    builder_ = {job_.events,   &target_,      from_log_ ? kLogLimits : exact::Limits{},
                program_.path, job_.function, exact::choose_modelling(job_, *job_.target)};
    builder_.limits.sees_contiguous_sve = shows_contiguous_sve(emulator_);
    refuse_sanitizers(program_);
    configure();
    libraries_ = library_search(job_);
    if (from_log_ && job_.observe != Observe::Counts) {
      throw Error(emulator_.plugin_problem, emulator_.plugin_remedy);
    }
    if (!job_.function.empty()) builder_.copies = exact::check_function(job_, libraries_);
    // With the plugin the runtime asks for its channel, and the environment stays as it is.
    announces_channel_ =
        from_log_ && look_for_runtime(program_.path, libraries_) == Runtime::Present;
  }

  [[nodiscard]] Run preflight() const override {
    Run run{.backend = "qemu", .function = settings_.function, .engine = describe_engine()};
    run.counters = builder_.refusals();
    if (!emulator_.plugin_api) {
      warn(run, emulator_.plugin_problem + ", so harness reads its log, which is far slower; " +
                    emulator_.plugin_remedy);
    }
    if (program_.privileged) {
      warn(run, quote(program_.path) +
                    " is set-user-ID or set-group-ID, but under QEMU it has only your rights");
    }
    if (!fixed_addresses_) exact::warn_of_random_addresses(run);
    return run;
  }

  Execution measure(Supervisor& supervisor, const std::optional<Intervals>& intervals) override {
    const RegionChannel channel;
    settings_.channel = channel.path();
    Environment environment = job_.environment;
    if (announces_channel_) channel.announce(environment, true);
    const trace::InlinedCode inlined = exact::code_to_count(builder_.copies);
    const std::unique_ptr<Engine> engine =
        from_log_ ? make_log_engine(program_, libraries_.sysroot, settings_.function, inlined)
                  : make_plugin_engine(settings_, inlined);
    Launch launch = emulate(program_, environment, settings_.emulations.front(),
                            settings_.reverses_environment, engine->emulator_options());
    launch.cpus = job_.cpus;
    Watch watch{.timeout = job_.timeout};
    engine->connect(launch, watch);

    exact::IntervalReporter reporter(builder_, intervals);
    reporter.connect([&] { return engine->totals_so_far(); }, watch);

    Child child = supervisor.prepare(launch);
    const pid_t pid = child.pid();
    const ExitStatus ending = supervisor.run(child, watch);
    const exact::Observations observed = engine->finish(pid, ending);
    reporter.finish(observed, ending);
    Run run = describe_run(observed, ending);
    builder_.describe_regions(observed, channel.contents(), run);
    std::optional<Recording> recording = builder_.record(observed, run);
    engine->add_memory(run);
    return {.run = std::move(run),
            .exit = ending,
            .recording = std::move(recording),
            .programs = observed.programs};
  }

 private:
  void configure() {
    settings_ = settings_for(job_, target_, emulator_, cpu_.model, chosen_sysroot(target_, job_));
    settings_.core = builder_.core_to_record();
    settings_.wrapped_program = real_path(program_.path).value_or("");
    settings_.wrapped_copy = job_.wrapped_copy;
    settings_.count_rep_iterations = builder_.modelling.models;
    for (const Event& event : job_.events) {
      if (is_event(event.base, kRepIterations)) settings_.count_rep_iterations = true;
    }
  }

  [[nodiscard]] Facts describe_engine() const {
    Facts facts = describe_emulator(emulator_, cpu_, from_log_ ? "log" : "plugin");
    facts.emplace_back("seed", int64_t{kRandomSeed});
    facts.emplace_back("address_layout", fixed_addresses_ ? "fixed" : "random");
    if (!libraries_.sysroot.empty()) facts.emplace_back("sysroot", libraries_.sysroot);
    return facts;
  }

  [[nodiscard]] Run describe_run(const exact::Observations& observed,
                                 const ExitStatus& ending) const {
    const bool may_be_firmware = (target_.name == "armv7" || target_.name == "aarch64") &&
                                 program_.loader.empty() &&
                                 observed.totals.all.instructions < kEarly;
    const std::string firmware_advice =
        "if this is firmware, name its board with --target; see harness list targets";
    if (observed.totals.all.instructions == 0 && !was_stopped(ending)) {
      throw Error(
          file_name(emulator_.path) + " did not start " + quote(program_.path),
          may_be_firmware
              ? "see its message above; " + firmware_advice
              : "see its message above, and check that this is a Linux program for the CPU " +
                    quote(cpu_.model));
    }
    Run run = preflight();
    record_exit(ending, run);
    builder_.describe(observed, ending, run);
    blame_emulator(observed, ending, target_, run);
    if (ending.signal == SIGILL && job_.suggests_cpus)
      warn(run, newer_cpu_advice(emulator_, target_, cpu_));
    if (exact::is_fault_signal(ending.signal) && may_be_firmware) warn(run, firmware_advice);
    return run;
  }

  Job job_;
  Executable program_;
  const Target& target_;
  Emulator emulator_;
  EmulatedCpu cpu_;
  bool from_log_;
  bool fixed_addresses_ = can_fix_addresses();
  bool announces_channel_ = false;
  Settings settings_;
  LibrarySearch libraries_;
  exact::ResultBuilder builder_;
};

std::optional<Error> why_not(const Job& job) {
  if (job.target != nullptr) return std::nullopt;
  return Error(quote(job.path) + " is not built for a target that harness can emulate",
               "build it for one of the targets in harness list", Failure::NotExecutable);
}

std::optional<Launch> emulate_exec(const Job& job, const exact::Handover& handover,
                                   exact::SharedCounters& counters) {
  const Target* const target = target_of(handover.program);
  if (target == nullptr) return std::nullopt;
  try {
    const Emulator emulator = choose_emulator(*target);
    if (!emulator.plugin_api) return std::nullopt;
    Settings settings = settings_for(job, *target, emulator, target->emulated_cpu, "");
    settings.channel = handover.channel;
    settings.count_rep_iterations = true;
    if (edges_of(counters) != nullptr) settings.core = handover.core;
    if (counters.settings_size == 0) write_settings(counters, serialize(settings));
    return emulate(handover.program, handover.environment, settings.emulations.front(),
                   settings.reverses_environment,
                   exec_options(settings, handover.counters_descriptor, handover.inside_function));
  } catch (const Error&) {
    return std::nullopt;
  }
}

}  // namespace

exact::TakeOver take_over(const Job& job) { return std::bind_front(emulate_exec, job); }

Backend backend() {
  return {.name = "qemu",
          .description = "exact counts for any target, from a plugin in QEMU",
          .rank = 30,
          .can = {.programs = true,
                  .emulates = true,
                  .exact = true,
                  .models = true,
                  .intervals = true,
                  .calls = true,
                  .memory = true},
          .why_not = why_not,
          .obstacle = obstacle,
          .make = [](const Job& job) { return std::make_unique<QemuRunner>(job, false); },
          .libraries = library_search,
          .widest_cpu = "max",
          .diagnose = diagnose};
}

Backend log_backend() {
  return {.name = "qemu-log",
          .description = "the same from QEMU's log: slow, and for one process",
          .can = {.programs = true, .emulates = true, .exact = true, .intervals = true},
          .why_not = why_not,
          .obstacle = obstacle,
          .make = [](const Job& job) { return std::make_unique<QemuRunner>(job, true); },
          .libraries = library_search,
          .widest_cpu = "max"};
}

}  // namespace harness::qemu
