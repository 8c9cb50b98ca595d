#include "backends/native/backend.hpp"

#include <elf.h>

#include <algorithm>

#include "backends/native/host.hpp"
#include "harness/base/text.hpp"

namespace harness::native {
namespace {

/// The first option of the job that it cannot honour; empty if there is none.
std::string missing_option(const Job& job) {
  if (job.engine.vector_bits != 0) return "--vector-bits";
  if (!job.engine.sysroot.empty()) return "--sysroot";
  return job.engine.emulator.empty() ? "" : "--qemu";
}

std::optional<Error> why_not(const Job& job) {
  if (job.target == nullptr || job.target->elf_machine != EM_X86_64) {
    return Error(
        "the native backend runs only x86-64 programs, and " + quote(job.path) + " is not one",
        "use --backend qemu");
  }
  if (const std::string option = missing_option(job); !option.empty()) {
    return Error("the native backend does not have " + option, "use --backend qemu");
  }
  if (std::optional<Error> error = why_not_here(job)) return error;
  if (job.program->privileged) {
    return Error(quote(job.path) + " is set-user-ID, and would lose its rights if it were traced",
                 "count a copy of it");
  }
  // A name that only starts as one of its own is not left to another backend, but fails later.
  const std::vector<std::string> models = cpu_models();
  const auto is_meant = [&](const std::string& model) { return job.engine.cpu.starts_with(model); };
  if (job.engine.cpu.empty() || std::ranges::any_of(models, is_meant)) return std::nullopt;
  return Error("the native backend has no CPU model " + quote(job.engine.cpu),
               "give --cpu one of " + join(models, ", ") + ", or use --backend qemu");
}

}  // namespace

Backend backend(exact::Emulate emulate) {
  return {.name = "native",
          .description = "exact counts for x86-64, on this CPU at close to full speed",
          .rank = 20,
          .can = {.programs = true,
                  .exact = true,
                  .models = true,
                  .intervals = true,
                  .calls = true,
                  .memory = true},
          .why_not = why_not,
          .obstacle = [](const Target&) { return obstacle(); },
          .make = [emulate](const Job& job) { return make_runner(job, emulate); },
          .cpu_models = cpu_models(),
          .diagnose = diagnose};
}

}  // namespace harness::native
