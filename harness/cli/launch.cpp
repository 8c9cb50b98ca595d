#include "harness/cli/launch.hpp"

#include <sys/stat.h>
#include <unistd.h>

#include "backends/exact/models.hpp"
#include "backends/runner/machine.hpp"
#include "harness/analysis/models.hpp"
#include "harness/base/error.hpp"
#include "harness/base/text.hpp"
#include "harness/binary/probe_section.hpp"
#include "harness/cli/common_options.hpp"
#include "harness/cli/exit_status.hpp"
#include "harness/cli/option_values.hpp"
#include "harness/result/target_file.hpp"

namespace harness::cli {
namespace {

bool is_instrumented(const Executable& program) {
  const std::optional<ElfFile> elf = ElfFile::open(program.path);
  return elf && has_probes(*elf);
}

/// A shell leaves a loop on Ctrl-C only if the command in it died of the signal.
void die_of_interrupt() {
  sigset_t interrupt;
  ::sigemptyset(&interrupt);
  ::sigaddset(&interrupt, SIGINT);
  ::raise(SIGINT);
  ::sigprocmask(SIG_UNBLOCK, &interrupt, nullptr);
}

/// A value may be a secret, so it is kept only if it is a number, as the size of a workload is.
std::string names_of(const std::vector<std::string>& variables) {
  std::vector<std::string> words;
  for (const std::string& variable : variables) {
    const size_t equals = variable.find('=');
    const bool is_number = parse_number<uint32_t>(variable.substr(equals + 1)).has_value();
    words.push_back(is_number ? variable : variable.substr(0, equals));
  }
  return join(words, " ");
}

}  // namespace

std::optional<int64_t> size_of_input() {
  struct stat status{};
  if (::lseek(STDIN_FILENO, 0, SEEK_CUR) != 0 || ::fstat(STDIN_FILENO, &status) != 0)
    return std::nullopt;
  return status.st_size;
}

OptionGroup running_options(LaunchOptions& launch, Option backend) {
  return {"How to run",
          {
              std::move(backend),
              {"--target", "NAME", "Boot firmware on this target, or refuse a program for another",
               [&](Given name) { launch.target = &target_named(name); }, target_names},
              timeout_option(launch.timeout),
              {"--clean-env", "", "Give the program a fixed environment",
               [&](Given) { launch.clean_environment = true; }},
              env_option(launch.variables),
          }};
}

OptionGroup emulator_options(LaunchOptions& launch) {
  return {
      "Under an exact engine",
      {
          {"--cpu", "MODEL",
           "The CPU that the program sees: one of QEMU's, or natively x86-64-v2, x86-64-v3, host",
           [&](Given model) { launch.engine.qemu.cpu = parse_text("--cpu", model); },
           native_cpu_names},
          vector_bits_option(launch.engine.qemu.vector_bits),
          sysroot_option(launch.engine.qemu.sysroot),
          {"--qemu", "PROGRAM", "The emulator to use",
           [&](Given path) { launch.engine.qemu.emulator = parse_text("--qemu", path); }},
          machine_option(launch.engine.board.machine),
          ram_option(launch.engine.board.ram),
          stop_at_option(launch.engine.board.stop_at),
      }};
}

Workload subject_of(const LaunchOptions& launch, Job job) {
  job.timeout = launch.timeout;
  job.environment = launch.clean_environment ? clean_environment() : current_environment();
  for (const std::string& entry : launch.variables) set_variable(job.environment, entry);
  Workload subject = find_subject(launch.command, launch.target, std::move(job));
  const char* const for_linux = !subject.job.pids.empty()             ? "-p"
                                : !launch.variables.empty()           ? "--env"
                                : !launch.engine.qemu.sysroot.empty() ? "--sysroot"
                                                                      : nullptr;
  if (is_firmware(subject) && for_linux != nullptr) {
    throw Error(std::string(for_linux) + " does not apply to firmware", "drop it");
  }
  return subject;
}

Core choose_core(const Workload& subject, qemu::Options& options) {
  if (subject.target == nullptr) return {};
  if (!options.core.empty()) options.core = resolve_core(options.core, *subject.target);
  return exact::core_for(*subject.target, options);
}

void describe_launch(const LaunchOptions& launch, const Workload& subject, const std::string& label,
                     Run& run) {
  run.pids = subject.job.pids;
  const bool attached = !run.pids.empty();
  std::vector<std::string> pids;
  for (const pid_t pid : run.pids) pids.push_back(std::to_string(pid));
  run.label = attached ? "process " + join(pids, ", ") : join(launch.command, " ");
  if (!label.empty()) run.label = label;
  run.command = launch.command;
  if (const Target* target = attached ? host_target() : subject.target) {
    run.target = target->name;
  }
  run.machine = describe_machine();
  if (!attached) run.build = describe_build(*subject.program);
  if (!attached && !run.profile && is_instrumented(*subject.program)) {
    warn(run,
         "the program is instrumented, so these figures are not its own; name the one that it was "
         "made from");
  }
  if (!attached && launch.input_bytes) run.engine.emplace_back("input_bytes", *launch.input_bytes);
  if (!attached && !launch.input_bytes && launch.had_input_waiting &&
      bytes_waiting(STDIN_FILENO) == 0)
    run.engine.emplace_back("input", "stream");
  if (!attached && !is_firmware(subject)) {
    run.engine.emplace_back("environment", launch.clean_environment ? "clean" : "inherited");
    if (!launch.variables.empty()) run.engine.emplace_back("variables", names_of(launch.variables));
  }
}

int exit_status_of(const Supervisor& supervisor, const Execution& measurement) {
  const Run& run = measurement.run;
  if (supervisor.interrupted_by_key() && run.signal == SIGINT) die_of_interrupt();
  if (measurement.ending.timed_out && !run.command.empty()) return kTimedOut;
  return run.exit_status.value_or(EXIT_SUCCESS);
}

}  // namespace harness::cli
