#include "backends/qemu/plugin/exec.hpp"

#include <sys/syscall.h>
#include <unistd.h>

#include <csignal>

#include "harness/base/error.hpp"
#include "harness/base/lists.hpp"

namespace harness::qemu {
namespace {

/// While QEMU holds a signal that it has yet to deliver, it blocks all others, even the two that
/// glibc reserves and lets no program block. An exec now would lose that signal and pass the mask
/// on. If we stand back, QEMU delivers the signal and the program makes its call again.
bool emulator_holds_signal() {
  constexpr unsigned kReservedSignal = 32;
  uint64_t mask = 0;
  ::syscall(SYS_rt_sigprocmask, SIG_BLOCK, nullptr, &mask, sizeof mask);
  return (mask >> (kReservedSignal - 1) & 1U) != 0;
}

}  // namespace

void exec_under_emulator(const ExecRequest& request, const Settings& settings,
                         exact::SharedCounters& shared) {
  try {
    Executable program = resolve_executable(request.path, request.arguments, PlainText::Refuse);
    // The descriptor behind such a path may close on exec.
    if (program.path.starts_with("/proc/self/fd/") || program.path.starts_with("/dev/fd/")) {
      program.path = real_path(program.path).value_or("");
    }
    const Target* const target = target_of(program);
    const Emulation* const emulation =
        target != nullptr ? find_by(settings.emulations, &Emulation::target, target->name)
                          : nullptr;
    const Descriptor file = reopen_shared_counters(shared);
    // A set-user-ID program would lose its rights under an emulator.
    if (emulation == nullptr || program.privileged || program.path.empty() || !file ||
        ::access(settings.plugin.c_str(), R_OK) != 0) {
      shared.uncounted_programs.add(request.path);
      return;
    }
    const Launch launch =
        emulate(program, request.environment, *emulation, settings.reverses_environment,
                exec_options(settings, file.get(), request.inside_function));
    const std::vector<char*> arguments = exec_array(launch.arguments);
    const std::vector<char*> environment = exec_array(launch.environment);
    if (emulator_holds_signal()) return;
    ++shared.execs;
    ::execve(launch.path.c_str(), arguments.data(), environment.data());
    --shared.execs;
  } catch (const Error&) {
    return;  // the kernel will refuse it too
  }
}

}  // namespace harness::qemu
