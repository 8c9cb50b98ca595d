#include <fmt/core.h>

#include <algorithm>
#include <csignal>

#include "backends/qemu/backend.hpp"
#include "backends/qemu/emulator.hpp"
#include "backends/qemu/engine.hpp"
#include "backends/qemu/events.hpp"
#include "backends/qemu/function_lookup.hpp"
#include "harness/base/text.hpp"
#include "harness/binary/elf_file.hpp"
#include "harness/binary/libraries.hpp"

namespace harness::qemu {
namespace {

/// A statically linked QEMU never loads plugins. The rest are trusted to be built like the one
/// that was examined, which spares every run from starting them all.
bool may_load_plugins(const std::string& emulator) {
  const std::optional<ElfFile> elf = ElfFile::open(emulator);
  return !elf || !elf->interpreter().empty();
}

/// The growth from `before` to `now`. A block that is taken back makes a count dip for a moment.
trace::Counts advance(trace::Counts& before, const trace::Counts& now) {
  trace::Counts growth;
  for (const auto count :
       {&trace::Counts::instructions, &trace::Counts::branches, &trace::Counts::rep_halves}) {
    growth.*count = std::max(now.*count, before.*count) - before.*count;
    if (count == &trace::Counts::rep_halves) growth.*count -= growth.*count % 2;
    before.*count += growth.*count;
  }
  return growth;
}

class QemuRunner final : public Runner {
 public:
  QemuRunner(Job job, Executable program, const Options& options)
      : job_(std::move(job)),
        program_(std::move(program)),
        target_(*target_of(program_)),
        emulator_(examine_emulator(find_emulator(target_, options), target_)),
        from_log_(options.use_log || !emulator_.plugin_api) {
    if (job_.default_events && isa_of(target_) == trace::Isa::X86_64 && !from_log_) {
      parse_event_list("rep-iterations", job_.events);
    }
    configure(options);
    sysroot_ = find_sysroot(program_, own_emulation().sysroot);
    // The usual models are in every QEMU from 7.1 on; asking for the list takes time.
    if (!options.cpu.empty() || emulator_.version.starts_with("6.") ||
        emulator_.version.starts_with("7.0")) {
      check_cpu_model(emulator_, own_emulation().cpu);
    }
    if (!options.function.empty()) check_function();
  }

  [[nodiscard]] Run outlook() const override {
    Run run{.backend = "qemu", .function = settings_.function, .engine = describe_engine()};
    for (const Event& event : job_.events) {
      if (auto refusal = refuse_event(event, target_, from_log_)) run.counters.push_back(*refusal);
    }
    if (!emulator_.plugin_api) {
      warn(run, emulator_.plugin_problem + ", so harness reads its log, which is far slower; " +
                    emulator_.plugin_remedy);
    }
    if (!fixed_addresses_) {
      run.may_vary = true;
      warn(run, "this sandbox forbids fixing the address layout, so counts may vary a little");
    }
    return run;
  }

  Measurement measure(Supervisor& supervisor, const std::optional<Intervals>& intervals) override {
    const std::unique_ptr<Engine> engine =
        from_log_ ? make_log_engine(program_, sysroot_, settings_.function)
                  : make_plugin_engine(settings_);
    Launch launch = emulate(program_, job_.environment, own_emulation(),
                            settings_.reverses_environment, engine->emulator_options());
    launch.cpus = job_.cpus;
    Watch watch{.timeout = job_.timeout};
    engine->connect(launch, watch);

    trace::Counts reported;
    const auto report = [&](Duration elapsed, const trace::Totals& totals) {
      intervals->report(elapsed, counters_of(advance(reported, scope_of(totals)), false));
    };
    if (intervals) {
      watch.period = intervals->period;
      watch.on_period = [&](Duration elapsed) { report(elapsed, engine->totals_so_far()); };
    }

    Child child = supervisor.prepare(launch);
    const pid_t pid = child.pid();
    const Ending ending = supervisor.run(child, watch);
    const Account account = engine->finish(pid, ending);
    if (intervals) report(ending.elapsed, account.totals);
    return {describe_run(account, ending), ending};
  }

 private:
  [[nodiscard]] const Emulation& own_emulation() const { return settings_.emulations.front(); }

  void configure(const Options& options) {
    settings_ = {.plugin = plugin_path(),
                 .function = options.function,
                 .reverses_environment = reverses_environment(emulator_.version)};
    for (const Event& event : job_.events) {
      if (event.base == "rep-iterations") settings_.count_rep_iterations = true;
    }
    std::string sysroot = options.sysroot;
    if (sysroot.empty() && &target_ != host_target()) {
      sysroot = lookup(current_environment(), "QEMU_LD_PREFIX").value_or("");
    }
    settings_.emulations.push_back(
        {std::string(target_.name), emulator_.path,
         options.cpu.empty() ? std::string(target_.emulated_cpu) : options.cpu,
         sysroot.empty() ? "" : absolute_path(sysroot)});
    for (const Target& other : all_targets()) {
      const auto emulator = &other != &target_ ? locate_emulator(other) : std::nullopt;
      if (!emulator || !may_load_plugins(*emulator)) continue;
      settings_.emulations.push_back(
          {std::string(other.name), *emulator, std::string(other.emulated_cpu), ""});
    }
  }

  /// Refuses a name before the run, unless code that is loaded later might have it.
  void check_function() const {
    const LoadedFiles files = files_loaded_with(
        program_.path, {sysroot_, std::string(target_.triplet),
                        lookup(job_.environment, "LD_LIBRARY_PATH").value_or("")});
    if (!files.closed || lookup(job_.environment, "LD_PRELOAD")) return;
    const FunctionLookup function(settings_.function, files.paths);
    if (!function.found()) throw function.failure();
  }

  [[nodiscard]] Facts describe_engine() const {
    Facts facts = {{"name", file_name(emulator_.path)},
                   {"version", emulator_.version},
                   {"method", from_log_ ? "log" : "plugin"}};
    if (!from_log_) facts.emplace_back("plugin_api", int64_t{*emulator_.plugin_api});
    facts.emplace_back("cpu", own_emulation().cpu);
    facts.emplace_back("seed", int64_t{kRandomSeed});
    facts.emplace_back("address_layout", fixed_addresses_ ? "fixed" : "random");
    if (!sysroot_.empty()) facts.emplace_back("sysroot", sysroot_);
    return facts;
  }

  [[nodiscard]] const trace::Counts& scope_of(const trace::Totals& totals) const {
    return settings_.function.empty() ? totals.all : totals.watched;
  }

  [[nodiscard]] std::vector<Counter> counters_of(const trace::Counts& counts,
                                                 bool has_losses) const {
    std::vector<Counter> counters;
    for (const Event& event : job_.events) {
      const std::optional<Counter> refusal = refuse_event(event, target_, from_log_);
      counters.push_back(refusal ? *refusal : count_event(event, counts, has_losses));
    }
    return counters;
  }

  [[nodiscard]] Run describe_run(const Account& account, const Ending& ending) const {
    const bool stopped = ending.timed_out || ending.interrupt != 0;
    if (account.totals.all.instructions == 0 && !stopped) {
      throw Error(file_name(emulator_.path) + " did not start " + quote(program_.path),
                  "see its message above, and check that this is a Linux program");
    }
    Run run = outlook();
    record_ending(ending, run);
    const bool has_losses = !account.losses.empty() || ending.left_running;
    run.counters = counters_of(scope_of(account.totals), has_losses);
    for (const std::string& loss : account.losses) mark_incomplete(run, loss);
    if (const uint64_t excess = scope_of(account.totals).excess; excess != 0) {
      mark_incomplete(run, fmt::format("the count is not exact: a fault or a kill cut a block of "
                                       "code short, so it may be up to {} instructions too high",
                                       with_commas(excess)));
    }
    if (account.had_threads || account.had_children) {
      run.may_vary = true;
      warn(run, fmt::format("the program ran several {}, so its count may vary from run to run",
                            account.had_threads ? "threads" : "processes"));
    }
    if (ending.signal == SIGILL) {
      warn(run,
           "if the program needs a newer CPU than " + quote(own_emulation().cpu) +
               (own_emulation().cpu == "max" ? ", this QEMU cannot run it" : ", try --cpu max"));
    }
    if (!settings_.function.empty()) describe_function(account, has_losses, run);
    return run;
  }

  void describe_function(const Account& account, bool has_losses, Run& run) const {
    run.whole_program = counters_of(account.totals.all, has_losses);
    std::erase_if(run.whole_program, [](const Counter& counter) { return !counter.value; });

    std::vector<std::string> modules = {real_path(program_.path).value_or(program_.path)};
    modules.insert(modules.end(), account.modules.begin(), account.modules.end());
    const FunctionLookup function(settings_.function, modules);
    if (account.totals.watched.instructions == 0) {
      const Error failure = function.failure();
      for (Counter& counter : run.counters) {
        if (!counter.value) continue;
        counter = {.name = counter.name, .reason = failure.cause(), .remedy = failure.remedy()};
      }
      return;
    }

    const std::vector<std::string> names = function.functions();
    run.functions.push_back({.name = names.size() == 1 ? names.front() : settings_.function,
                             .module = join(function.defining_modules(), ", "),
                             .calls = account.totals.calls,
                             .inclusive_instructions = account.totals.watched.instructions});
    if (names.size() > 1) {
      warn(run, fmt::format("{} names {} functions, which are counted together; name one as in {}",
                            quote(settings_.function), names.size(), quote(names.front())));
    }
    if (account.totals.strandings == 0) return;
    mark_incomplete(run,
                    "the function's count is approximate: harness lost track of the call "
                    "stack, as it does when a program switches stacks");
    for (Counter& counter : run.counters) counter.bound = Bound::Neither;
  }

  Job job_;
  Executable program_;
  const Target& target_;
  Emulator emulator_;
  bool from_log_;
  bool fixed_addresses_ = can_fix_addresses();
  Settings settings_;
  std::string sysroot_;
};

}  // namespace

std::unique_ptr<Runner> make_runner(const Job& job, const Executable& program,
                                    const Options& options) {
  return std::make_unique<QemuRunner>(job, program, options);
}

}  // namespace harness::qemu
