#include "backends/perf_event/runners.hpp"
#include "harness/base/text.hpp"
#include "harness/result/known_counters.hpp"

namespace harness::perf_event {
namespace {

constexpr uint64_t kKibibyte = 1024;

/// The kernel's record spans exec, so it includes what the process held as a copy of harness. That
/// grows a little on the way there.
uint64_t peak_before_exec(pid_t pid) {
  constexpr uint64_t kGrowth = 512 * kKibibyte;
  const std::string status = read_file("/proc/" + std::to_string(pid) + "/status").value_or("");
  const auto kibibytes = parse_number<uint64_t>(trim(between(status, "\nVmHWM:", "k\n")));
  return kibibytes ? *kibibytes * kKibibyte + kGrowth : UINT64_MAX;
}

}  // namespace

Execution measure_resident(const Job& job, Supervisor& supervisor) {
  Child child = supervisor.prepare(native_launch(job));
  const uint64_t floor = peak_before_exec(child.pid());
  Execution execution{.run = {.backend = "perf", .engine = {{"name", "getrusage"}}},
                      .exit = supervisor.run(child, {.timeout = job.timeout})};
  record_exit(execution.exit, execution.run);
  const uint64_t peak = execution.exit.resident_kibibytes * kKibibyte;
  Counter counter = counted(known::kRssPeak, peak, Source::Measured);
  if (!execution.run.complete || execution.run.signal != 0) counter.bound = Bound::Lower;
  if (peak <= floor) {
    counter.bound = combine(counter.bound, Bound::Upper);
    counter.note = "no more than the process held before it became the program";
  }
  if (peak == 0) counter = {.name = counter.name, .reason = "the kernel gave no figure"};
  execution.run.memory.push_back(std::move(counter));
  return execution;
}

}  // namespace harness::perf_event
