#include "harness/cli/backend_choice.hpp"

#include <elf.h>

#include <algorithm>

#include "backends/exact/events.hpp"
#include "backends/in_process/backend.hpp"
#include "backends/native/backend.hpp"
#include "backends/perf_event/backend.hpp"
#include "harness/base/error.hpp"
#include "harness/base/text.hpp"

namespace harness::cli {
namespace {

/// Whether the real CPU may run it. Through binfmt_misc any program might start, but then the
/// counters would measure its emulator.
bool may_run_natively(const Executable& program) {
  const Target* const host = host_target();
  if (host == nullptr) return target_of(program) == nullptr;
  return program.machine == host->elf_machine ||
         (host->elf_machine == EM_X86_64 && program.machine == EM_386) ||
         (host->elf_machine == EM_AARCH64 && program.machine == EM_ARM);
}

/// The option that only an exact engine can honour, if one was given.
std::string exact_only_option(const qemu::Options& options) {
  if (!options.function.empty()) return "--function";
  if (options.mix) return "--mix";
  if (options.caches) return "--cache";
  if (!options.core.empty()) return "--core";
  if (!options.cpu.empty()) return "--cpu";
  if (options.vector_bits != 0) return "--vector-bits";
  if (!options.sysroot.empty()) return "--sysroot";
  return options.emulator.empty() ? "" : "--qemu";
}

void check_runs_here(const std::optional<Executable>& program) {
  if (program && !may_run_natively(*program)) {
    const Target* const target = target_of(*program);
    throw Error(quote(program->path) + " is built for " +
                    std::string(target != nullptr ? target->name : "another machine") +
                    ", which this CPU cannot run",
                target != nullptr ? "count it with --backend qemu"
                                  : "build it for one of the targets in harness list",
                Failure::NotExecutable);
  }
  if (program && !program->loader.empty() && !file_exists(program->loader)) {
    throw Error("cannot run " + quote(program->path) + ": its loader " + quote(program->loader) +
                    " is missing",
                "install its C library, or link with -static", Failure::NotFound);
  }
}

Choice use_perf(const Job& job, const std::optional<Executable>& program) {
  check_runs_here(program);
  return {perf_event::make_runner(job)};
}

Choice use_board(const Workload& subject, EngineOptions engine) {
  if (engine.backend == Backend::Perf || engine.backend == Backend::Native ||
      engine.backend == Backend::QemuLog) {
    throw Error("that backend cannot run firmware", "use --backend qemu or --backend probe");
  }
  engine.board.believe_probe = engine.backend == Backend::Probe;
  qemu::Options counting = engine.qemu;
  counting.cpu = counting.emulator = "";
  counting.vector_bits = 0;
  if (const std::string option = exact_only_option(counting);
      engine.board.believe_probe && !option.empty()) {
    throw Error(option + " needs an exact engine, which probe is not", "use --backend qemu");
  }
  return {qemu::make_firmware_runner(subject.job, *subject.target, engine.qemu, engine.board)};
}

/// A user's own Linux target stands for an emulator and a CPU model, where it names them.
void apply_target(const Target& target, qemu::Options& options) {
  const Target& base = *target_of_elf(target.elf_machine, target.bits);
  if (options.cpu.empty() && target.emulated_cpu != base.emulated_cpu) {
    options.cpu = target.emulated_cpu;
  }
  if (options.emulator.empty() && target.emulator != base.emulator) {
    options.emulator = target.emulator;
  }
}

Choice use_qemu(const Workload& subject, const qemu::Options& options) {
  const Executable& program = subject.program.value();
  if (subject.target == nullptr) {
    throw Error(quote(program.path) + " is not built for a target that harness can emulate",
                "build it for one of the targets in harness list", Failure::NotExecutable);
  }
  if (program.machine == EM_X86_64 && is_native_cpu(options.cpu)) {
    throw Error(
        "--cpu " + printable(options.cpu) + " is for the native backend, and this run needs QEMU",
        "drop --cpu, or name one of QEMU's models");
  }
  Choice choice{qemu::make_runner(subject.job, program, *subject.target, options)};
  if (program.privileged) {
    choice.warning = quote(program.path) +
                     " is set-user-ID or set-group-ID, but under QEMU it has only your rights";
  }
  return choice;
}

/// What the run asks for that only QEMU has; empty if nothing.
std::string qemu_only_wish(const qemu::Options& options) {
  if (options.follows_memory) return "the following of stack and heap";
  if (options.caches) return "--cache";
  if (!options.core.empty()) return "--core";
  if (options.models) return "-d";
  if (options.vector_bits != 0) return "--vector-bits";
  if (!options.sysroot.empty()) return "--sysroot";
  return options.emulator.empty() ? "" : "--qemu";
}

bool is_for_x86_64(const Workload& subject) {
  return subject.program.value().machine == EM_X86_64 && subject.target != nullptr;
}

Choice use_native(const Workload& subject, const qemu::Options& options) {
  const Executable& program = subject.program.value();
  if (!is_for_x86_64(subject)) {
    throw Error(
        "the native backend runs only x86-64 programs, and " + quote(program.path) + " is none",
        "use --backend qemu");
  }
  if (const std::string wish = qemu_only_wish(options); !wish.empty()) {
    throw Error("the native backend does not have " + wish, "use --backend qemu");
  }
  check_runs_here(program);
  if (program.privileged) {
    throw Error(
        quote(program.path) + " is set-user-ID, and would lose its rights if it were traced",
        "count a copy of it");
  }
  const auto emulate = [options](const exact::Handover& handover, exact::SharedCounters& ledger) {
    return qemu::take_over(options, handover, ledger);
  };
  return {native::make_runner(subject.job, program, options, emulate)};
}

/// Whether the native backend can run the program as it is asked to, models aside.
bool suits_native(const Workload& subject, qemu::Options options) {
  const Executable& program = subject.program.value();
  options.models = false;
  return is_for_x86_64(subject) && target_of(program) == host_target() && !program.privileged &&
         (program.loader.empty() || file_exists(program.loader)) &&
         qemu_only_wish(options).empty() && (options.cpu.empty() || is_native_cpu(options.cpu));
}

/// The fastest exact engine that can do the run.
Choice use_exact(const Workload& subject, qemu::Options options) {
  if (!suits_native(subject, options)) return use_qemu(subject, options);
  const Job& job = subject.job;
  const std::optional<Error> obstacle = native::obstacle();
  if (exact::choose_modelling(job, *subject.target, options).models) {
    const std::optional<Error> no_qemu = qemu::obstacle(*subject.target);
    const bool counts = std::any_of(job.events.begin(), job.events.end(), exact::counts);
    if (!no_qemu || obstacle || !counts || options.follows_calls) return use_qemu(subject, options);
    options.models = false;
    Choice choice = use_native(subject, options);
    choice.warning = std::string("cycles and misses could be modelled, but ") + no_qemu->what();
    return choice;
  }
  // Only the native backend has these CPU models.
  if (!obstacle || !options.cpu.empty()) return use_native(subject, options);
  Choice choice = use_qemu(subject, options);
  choice.warning = "counted under QEMU, which is slower than the native backend, since " +
                   std::string(obstacle->what());
  return choice;
}

Choice choose_for_host_program(const Workload& subject, const qemu::Options& options) {
  const Job& job = subject.job;
  const Executable& program = subject.program.value();
  const auto any_event = [&](auto test) {
    return std::any_of(job.events.begin(), job.events.end(), test);
  };
  // A model is not worth the loss of something that the kernel can measure.
  const bool wants_models = any_event(exact::is_modelled) && !any_event(exact::is_kept_by_kernel);
  if (!any_event(exact::counts) && !wants_models) return use_perf(job, program);

  std::string reason = "only an exact engine counts rep-iterations";
  if (!any_event([](const Event& event) { return event.base == "rep-iterations"; })) {
    const perf_event::PmuProof pmu = perf_event::prove_pmu();
    if (pmu.counts) return use_perf(job, program);
    reason = pmu.reason;
  }
  if (!any_event(exact::counts) || !suits_native(subject, options) || native::obstacle()) {
    if (const std::optional<Error> no_qemu = qemu::obstacle(*target_of(program))) {
      Choice choice = use_perf(job, program);
      choice.warning = std::string("instructions could be counted exactly, but ") + no_qemu->what();
      return choice;
    }
  }
  Choice choice = use_exact(subject, options);
  choice.reason = reason;
  return choice;
}

}  // namespace

bool is_native_cpu(const std::string& name) {
  return !native::cpu_models().empty() && (name == "host" || name.starts_with("x86-64"));
}

std::string board_only_option(const qemu::BoardOptions& board) {
  if (!board.machine.empty()) return "--machine";
  if (board.ram != 0) return "--ram";
  return board.stop_at.empty() ? "" : "--stop-at";
}

std::vector<EventInfo> exact_events() {
  const std::span<const Target> targets = linux_targets();
  const bool has_qemu = !std::all_of(targets.begin(), targets.end(), [](const Target& target) {
    return qemu::obstacle(target).has_value();
  });
  return exact::list_events(has_qemu || !native::obstacle(), has_qemu);
}

std::string name_of(Backend backend) {
  const auto* const info = std::find_if(kBackends.begin(), kBackends.end(),
                                        [&](const auto& row) { return row.backend == backend; });
  return std::string(info->name);
}

Backend backend_named(std::string_view name) {
  std::vector<std::string> names;
  for (const BackendInfo& info : kBackends) {
    if (info.name == name) return info.backend;
    names.emplace_back(info.name);
  }
  throw Error("unknown backend " + quote(name), "choose one of " + join(names, ", "));
}

Choice choose_backend(const Workload& subject, EngineOptions engine) {
  if (is_firmware(subject)) return use_board(subject, engine);
  if (const std::string option = board_only_option(engine.board); !option.empty()) {
    throw Error(option + " is for firmware", "name its bare-metal target with --target");
  }
  const Job& job = subject.job;
  const std::optional<Executable>& program = subject.program;
  const Backend wanted = engine.backend;
  qemu::Options& options = engine.qemu;
  const bool is_measured = reads_counters(wanted);
  if (subject.target != nullptr && !is_measured) apply_target(*subject.target, options);
  const std::string exact_only = exact_only_option(options);
  if (!job.pids.empty() && (is_exact(wanted) || !exact_only.empty())) {
    throw Error("a running process cannot be counted by an exact engine",
                "give the program to run instead of -p, or drop " +
                    (is_exact(wanted) ? "--backend" : exact_only));
  }
  if (is_measured && !exact_only.empty()) {
    throw Error(exact_only + " needs an exact engine, which " + name_of(wanted) + " is not",
                "drop --backend");
  }
  if (wanted == Backend::Probe) {
    if (!job.pids.empty()) throw Error("-p does not go with --backend probe", "drop one of them");
    check_runs_here(program);
    return {in_process::make_runner(job)};
  }
  if (wanted == Backend::Perf || !job.pids.empty()) return use_perf(job, program);

  options.use_log = wanted == Backend::QemuLog;
  if (wanted == Backend::Native) return use_native(subject, options);
  if (is_exact(wanted)) return use_qemu(subject, options);
  if (!exact_only.empty() || options.follows_calls) return use_exact(subject, options);
  const Target* const target = target_of(program.value());
  if (target == nullptr) return use_perf(job, program);
  if (target != host_target()) return use_qemu(subject, options);
  return choose_for_host_program(subject, options);
}

}  // namespace harness::cli
