#include "harness/cli/compare_local.hpp"

#include <poll.h>
#include <sys/inotify.h>
#include <unistd.h>

#include <algorithm>

#include "backends/native/backend.hpp"
#include "backends/perf_event/backend.hpp"
#include "harness/base/text.hpp"
#include "harness/cli/compare_passes.hpp"
#include "harness/cli/program_output.hpp"
#include "harness/result/target_file.hpp"

namespace harness::cli {
namespace {

using build::Regions;

constexpr mode_t kProgramMode = 0777;

/// Each call of firmware's allocators waits for QEMU's monitor; this many take a few seconds.
constexpr const char* kHeapCalls = "HARNESS_HEAP_CALLS";
constexpr const char* kMostHeapCalls = "10000";

bool names_event(const CompareOptions& options, bool (*is_of_kind)(const Event&)) {
  std::vector<Event> events;
  for (const std::string& list : options.events) parse_event_list(list, events);
  return std::any_of(events.begin(), events.end(), is_of_kind);
}

bool wants_counts(const CompareOptions& options) {
  return options.events.empty() || names_event(options, exact::counts);
}

bool wants_models(const CompareOptions& options) {
  return options.events.empty() ? options.models : names_event(options, exact::is_modelled);
}

std::vector<Counter> unavailable(const Words& names, const std::string& reason) {
  std::vector<Counter> numbers;
  for (const std::string& name : names) numbers.push_back({.name = name, .reason = reason});
  return numbers;
}

/// "aarch64-O3" for "aarch64 -O3".
std::string file_name_for(const Entry& entry) {
  std::string name;
  for (const char letter : entry.label) {
    const bool is_plain = letter != '-' && letter != ' ' && letter != '/' && letter != '#';
    if (is_plain || (!name.empty() && name.back() != '-')) name += is_plain ? letter : '-';
  }
  return is_bare_metal(*entry.target) ? name + ".elf" : name;
}

struct CpuChoice {
  std::string cpu;
  unsigned vector_bits = 0;
  bool is_native = false;
};

/// What to try, in order, if the program meets an instruction that the usual CPU lacks. The usual
/// one comes first since it keeps the C library's choices alike.
std::vector<CpuChoice> newer_cpus(const CompareOptions& options, const Entry& entry,
                                  Backend backend) {
  const Target& target = *entry.target;
  if (!entry.cpu.empty() || !target.base.empty()) return {};
  if (target.name == "x86_64") {  // QEMU has no AVX-512, and this machine may
    const bool may_switch = options.backend == Backend::Auto && backend == Backend::Qemu &&
                            runs_on_this_cpu(options, entry) && !options.caches &&
                            options.core.empty();
    return std::vector<CpuChoice>(may_switch ? 1 : 0, {.is_native = true});
  }
  if (is_bare_metal(target) && machine_name(target) != "virt") return {};
  std::vector<CpuChoice> choices = {{"max", entry.vector_bits}};
  if (!is_bare_metal(target) && may_have_vector_length(target) && entry.vector_bits == 0) {
    choices.insert(choices.begin(), {"", kUsualVectorBits});
  }
  return choices;
}

bool met_illegal_instruction(const Run& run) {
  return run.signal == SIGILL || run.exit_status == 128 + SIGILL;
}

/// The flags decide, and for a program that was built elsewhere the user.
void choose_vector_length(const CompareOptions& options, Entry& entry) {
  const build::Vectors& vectors = entry.product.vectors;
  if (!entry.recipe) {
    if (may_have_vector_length(*entry.target)) entry.vector_bits = options.vector_bits;
    return;
  }
  // A named CPU, or another machine, has a length of its own, unless the code is wrong with that.
  const bool has_own_cpu =
      !entry.cpu.empty() || entry.machine ||
      entry.target->emulated_cpu != target_named(base_name(*entry.target)).emulated_cpu;
  const bool is_free = !vectors.is_fixed && vectors.usual_bits <= kUsualVectorBits;
  if (options.vector_bits == 0 && (entry.machine || (has_own_cpu && is_free))) return;
  entry.vector_bits = build::choose_vector_bits(vectors, options.vector_bits);
}

}  // namespace

bool runs_on_this_cpu(const CompareOptions& options, const Entry& entry) {
  if (entry.machine || is_bare_metal(*entry.target)) return false;
  if (options.backend != Backend::Auto) return reads_counters(options.backend);
  // A user's own target stands for another machine.
  return entry.target == host_target() ||
         (host_target() != nullptr && entry.target->base == host_target()->name &&
          entry.target->emulated_cpu == host_target()->emulated_cpu);
}

LocalBench::LocalBench(const CompareOptions& options, std::string_view input,
                       build::Builder& builder, Workspace& workspace)
    : options_(options),
      builder_(builder),
      workspace_(workspace),
      input_path_(workspace.path() + "/input") {
  if (!input.empty() || !has_unread_pipe(options)) {
    write_new_file(input_path_, input);
    return;
  }
  // The pipe may hold a shell's own script, so it is left alone. A byte shows who wants input.
  write_new_file(input_path_, "\n");
  input_watch_ = Descriptor(::inotify_init1(IN_NONBLOCK | IN_CLOEXEC));
  if (::inotify_add_watch(input_watch_.get(), input_path_.c_str(), IN_ACCESS) < 0) refuse_pipe();
}

void LocalBench::check_input() const {
  pollfd accesses{.fd = input_watch_.get(), .events = POLLIN};
  if (input_watch_ && ::poll(&accesses, 1, 0) > 0) refuse_pipe();
}

void LocalBench::build_program(Entry& entry) {
  const std::string name = "/" + options_.program_name;
  Regions regions = options_.backend == Backend::Probe ? Regions::Probe : Regions::Markers;
  if (entry.machine && entry.machine->harness.empty()) regions = Regions::ProbeAndMain;
  const bool is_timed = entry.machine || runs_on_this_cpu(options_, entry);
  // With no timed pass to follow, the first must find the regions itself.
  if (options_.repeats == 0 && entry.backend == Backend::Perf && regions == Regions::Markers) {
    regions = Regions::Probe;
  }
  entry.product = builder_.build(*entry.recipe, regions, entry.folder + name, entry.messages);
  if (!options_.keep.empty()) {
    write_new_file(options_.keep + "/" + file_name_for(entry), contents_of(entry.folder + name),
                   kProgramMode);
  }
  if (regions != Regions::Markers || !entry.product.has_regions || !is_timed ||
      timed_passes(options_, entry).empty()) {
    return;
  }
  entry.probe_folder = workspace_.make_folder();
  builder_.build(*entry.recipe, Regions::Probe, entry.probe_folder + name, entry.messages);
}

/// A static program reads its own path, which must be of the fixed length. A dynamic one may find
/// its libraries from where it really is.
void LocalBench::copy_program(Entry& entry) const {
  const std::string path = entry.folder + "/" + options_.program_name;
  const std::string& original = entry.binary->path;
  if (entry.binary->is_dynamic && ::access(original.c_str(), X_OK) == 0 &&
      ::symlink(absolute_path(original).c_str(), path.c_str()) == 0) {
    return;
  }
  write_new_file(path, contents_of(original), kProgramMode);
}

Backend LocalBench::first_backend(const Entry& entry) const {
  if (entry.backend != Backend::Auto) return entry.backend;
  const bool has_qemu = !qemu::obstacle(*entry.target);
  const bool runs_here = runs_on_this_cpu(options_, entry);
  if (runs_here && is_native_cpu(entry.cpu)) return Backend::Native;
  if (!entry.cpu.empty() || !options_.sysroot.empty()) return Backend::Qemu;
  const bool needs_qemu =
      options_.caches || !options_.core.empty() || (wants_models(options_) && has_qemu);
  if (runs_here && wants_counts(options_) && !needs_qemu && !native::obstacle())
    return Backend::Native;
  const bool is_of_use = has_qemu && (wants_counts(options_) || wants_models(options_));
  return !runs_here || !options_.function.empty() || is_of_use ? Backend::Qemu : Backend::Perf;
}

Run LocalBench::run_pass(const Entry& entry, const std::string& folder, const Words& words,
                         Outcome& outcome, int runs) {
  const std::string saved = workspace_.make_folder() + "/result.json";
  const std::string path = folder + "/" + options_.program_name;
  // Found on PATH, a program has no folder in its argv[0].
  const bool by_name = !is_bare_metal(*entry.target) && !contains(folder, ":");
  const std::string search = lookup(current_environment(), "PATH").value_or("/usr/bin:/bin");
  OutputDigest output(runs);
  Command command{.arguments = {"/proc/self/exe", words.front(), "--save", saved},
                  .variables = {"PATH=" + folder + ":" + search, "TMPDIR=" + workspace_.path()},
                  .input = input_path_,
                  .on_output = [&](std::string_view bytes) { output.add(bytes); }};
  if (words.front() == "memory" && !lookup(current_environment(), kHeapCalls)) {
    command.variables.push_back(std::string(kHeapCalls) + "=" + kMostHeapCalls);
  }
  command.arguments.insert(command.arguments.end(), words.begin() + 1, words.end());
  if (words.front() == "size") {
    command.arguments.push_back(path);
  } else {
    append(command.arguments, {"--", by_name ? options_.program_name : path});
    append(command.arguments, options_.arguments);
  }
  outcome = workspace_.run(command);
  if (const size_t at = outcome.messages.rfind(path); at != std::string::npos) {
    outcome.messages.replace(at, path.size(), entry.label);
  }
  Run run = read_pass(outcome, read_file(saved).value_or(""));
  run.output = output.facts();
  for (auto& [name, fact] : run.engine) {
    if (name == "input_bytes" && input_watch_) fact = int64_t{0};  // its byte is no input
  }
  return run;
}

Run LocalBench::stat(const Entry& entry, const std::string& folder, Words options, Outcome& outcome,
                     int runs) {
  options.insert(options.begin(), "stat");
  return run_pass(entry, folder, options, outcome, runs);
}

void LocalBench::measure_size(Entry& entry) {
  try {
    Outcome outcome;
    entry.size = run_pass(entry, entry.folder, {"size", "-o", "/dev/null"}, outcome).size;
  } catch (const Error& error) {
    entry.size = unavailable({"flash", "ram", "static_instructions"}, error.what());
  }
}

void LocalBench::measure_memory(Entry& entry) {
  try {
    Outcome outcome;
    const Run measured = run_pass(entry, entry.folder, memory_command(options_, entry), outcome);
    adopt_memory(measured, entry.run);
    entry.memory_output = measured.output;
    compare_outputs(entry.memory_output, {}, entry.run);
  } catch (const Error& error) {
    entry.run.memory = unavailable({"stack_peak", "heap_peak"}, error.what());
  }
}

void LocalBench::retry_on_newer_cpus(Entry& entry, Backend backend, Run& run, Outcome& outcome) {
  const std::vector<CpuChoice> choices = newer_cpus(options_, entry, backend);
  for (const CpuChoice& choice : choices) {
    Entry trial = entry;
    trial.cpu = choice.cpu;
    trial.vector_bits = choice.vector_bits;
    try {
      Outcome second_outcome;
      Run second = stat(
          trial, entry.folder,
          stat_options(options_, trial, Pass::First, choice.is_native ? Backend::Native : backend),
          second_outcome);
      if (met_illegal_instruction(second)) continue;
      if (choice.is_native) {
        warn(second,
             "QEMU lacks an instruction that the program uses, such as AVX-512's, so it was "
             "counted by the native backend, with no models, stack or heap");
      }
      entry = std::move(trial);
      run = std::move(second);
      outcome = second_outcome;
      return;
    } catch (const Error&) {
      continue;  // this QEMU has no such CPU
    }
  }
  if (choices.empty()) return;
  // The advice to try them has been taken.
  std::erase_if(run.warnings,
                [](const std::string& text) { return contains(text, "a newer CPU"); });
}

void LocalBench::measure_first(Entry& entry, Backend backend) {
  Outcome outcome;
  Run run = stat(entry, entry.folder, stat_options(options_, entry, Pass::First, backend), outcome);
  const bool is_emulated = !reads_counters(backend) || is_bare_metal(*entry.target);
  if (is_emulated && met_illegal_instruction(run))
    retry_on_newer_cpus(entry, backend, run, outcome);
  adopt_run(options_, std::move(run), outcome, entry);
}

void LocalBench::prepare(Entry& entry) {
  entry.folder = workspace_.make_folder();
  entry.recipe ? build_program(entry) : copy_program(entry);
  choose_vector_length(options_, entry);
  if (options_.memory) measure_size(entry);
  if (entry.machine) return;
  const Backend backend = first_backend(entry);
  if (!reads_counters(backend) || is_bare_metal(*entry.target)) measure_first(entry, backend);
  const bool may_emulate = (backend == Backend::Qemu && entry.run.backend != "native") ||
                           (backend == Backend::Native && backend != options_.backend);
  if (options_.memory && may_emulate && is_worth_timing(options_, entry.run)) measure_memory(entry);
}

void LocalBench::time(Entry& entry) {
  if (!has_pmu_) has_pmu_ = perf_event::prove_pmu().counts;
  const Backend backend = first_backend(entry);
  if (reads_counters(backend)) measure_first(entry, backend);
  for (const Pass pass : timed_passes(options_, entry)) {
    if (!is_worth_timing(options_, entry.run)) return;
    try {
      Outcome outcome;
      Run timed = stat(entry, pass == Pass::Timed ? entry.folder : entry.probe_folder,
                       stat_options(options_, entry, pass, backend), outcome, options_.repeats + 1);
      merge_pass(entry.run, std::move(timed), pass, *has_pmu_, entry.memory_output);
    } catch (const Error& error) {
      warn(entry.run, std::string("not timed: ") + error.what());
    }
  }
  const std::optional<Error> no_qemu = qemu::obstacle(*entry.target);
  if (backend == options_.backend || !no_qemu) return;
  if (reads_counters(backend) && wants_counts(options_)) {
    warn(entry.run, std::string("not counted exactly: ") + no_qemu->what());
  } else if (wants_models(options_) && !*has_pmu_) {
    warn(entry.run, std::string("not modelled: ") + no_qemu->what());
  }
}

}  // namespace harness::cli
