
#include <fmt/format.h>

#include <csignal>

#include "harness/cli/common_options.hpp"
#include "harness/cli/exit_status.hpp"
#include "harness/cli/option_values.hpp"
#include "harness/report/output/progress.hpp"
#include "harness/result/json/target_file.hpp"

namespace harness::cli {
namespace {

/// A shell leaves a loop on Ctrl-C only if the command in it died of the signal.
void die_of_interrupt() {
  sigset_t interrupt;
  ::sigemptyset(&interrupt);
  ::sigaddset(&interrupt, SIGINT);
  ::raise(SIGINT);
  ::sigprocmask(SIG_UNBLOCK, &interrupt, nullptr);
}

}  // namespace

OptionGroup running_options(Request& request, Option backend) {
  return {"How to run",
          {
              std::move(backend),
              {"--target", "NAME", "Boot firmware on this target, or refuse a program for another",
               [&](Value name) { request.target_name = target_named(name).name; }, target_names},
              timeout_option(request.timeout),
              {"--clean-env", "", "Give the program a fixed environment",
               set_flag(request.clean_environment)},
              env_option(request.variables),
          }};
}

OptionGroup emulator_options(Request& request) {
  const Option cpu = {
      "--cpu", "MODEL",
      "The CPU that the program sees: one of QEMU's, or natively x86-64-v2, x86-64-v3, host",
      set_text(request.engine.cpu), cpu_names};
  return engine_options(request.engine, cpu, true);
}

measure::Measured measure_with_progress(const Request& request, measure::Hooks hooks, bool wanted) {
  Progress progress;
  const auto show_progress = [&](int index) -> std::optional<Intervals> {
    if (!Progress::possible()) return std::nullopt;
    progress.start_run(index < 0 ? "warming up"
                       : request.repeats > 1
                           ? fmt::format("run {} of {}", index + 1, request.repeats)
                           : "");
    return Intervals{Progress::kPeriod, [&](Duration, const std::vector<Counter>& counts) {
                       progress.advance(counts);
                     }};
  };
  if (wanted) hooks.on_run = show_progress;
  return measure::measure(request, hooks);
}

int exit_status_of(const measure::Measured& measured) {
  const Run& run = measured.run;
  if (measured.supervisor && measured.supervisor->interrupted_by_key() && run.signal == SIGINT) {
    die_of_interrupt();
  }
  if (measured.failure) throw Error(*measured.failure);
  if (measured.timed_out && !run.command.empty()) return kTimedOut;
  return run.exit_status.value_or(EXIT_SUCCESS);
}

}  // namespace harness::cli
