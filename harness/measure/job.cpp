#include "harness/measure/job.hpp"

#include <algorithm>

#include "backends/exact/event_kinds.hpp"
#include "harness/analysis/models.hpp"
#include "harness/base/text.hpp"
#include "harness/measure/measure.hpp"
#include "harness/measure/workload.hpp"

namespace harness::measure {
namespace {

constexpr int kMaxDetail = 3;
constexpr std::string_view kProfiledModelEvents =
    "cycles,L1-icache-load-misses,L1-dcache-load-misses,L1-dcache-store-misses,cache-misses,"
    "branch-misses";

void add_counted_events(Job& job) {
  job.default_events = job.events.empty();
  if (job.default_events) parse_event_list(default_events(), job.events);
  const int detail = std::max(job.detail, job.default_events && job.models.caches ? 1 : 0);
  for (int level = 1; level <= std::min(detail, kMaxDetail); ++level) {
    parse_event_list(detailed_events(level), job.events);
  }
}

std::vector<Event> profiled_events(const Request& request) {
  std::vector<Event> events;
  parse_event_list("instructions", events);
  if (request.detail > 0 || (request.events.empty() && changes_core(request.models))) {
    parse_event_list(kProfiledModelEvents, events);
  }
  for (const Event& event : request.events) {
    if (event.base == "instructions") continue;
    if (!exact::is_counted_by_function(event)) {
      throw Error("an exact profile has no " + quote(event.name) + " by function",
                  "name cycles or a kind of miss, or take it on a real CPU with --sample");
    }
    parse_event_list(event.name, events);
  }
  return events;
}

void check_options_apply(const Job& job) {
  if (is_firmware(job)) {
    const char* const option = !job.pids.empty()             ? "-p"
                               : !job.variables.empty()      ? "--env"
                               : !job.engine.sysroot.empty() ? "--sysroot"
                                                             : nullptr;
    if (option == nullptr) return;
    throw Error(std::string(option) + " does not apply to firmware", "drop it");
  }
  if (const std::string option = board_only_option(job.engine); !option.empty()) {
    throw Error(option + " is for firmware", "name its bare-metal target with --target");
  }
}

}  // namespace

std::string board_only_option(const EngineOptions& engine) {
  if (!engine.machine.empty()) return "--machine";
  if (engine.ram != 0) return "--ram";
  return engine.stop_at.empty() ? "" : "--stop-at";
}

Job make_job(const Request& request, Backends backends) {
  if (!request.backend.empty()) check_backend_name(request.backend, backends);
  if (!can(request.backend, &Capabilities::own_probe, backends)) check_event_names(request.events);
  check_cpus(request.cpus);

  Job job{request};
  if (job.observe == Observe::Counts) add_counted_events(job);
  if (job.observe == Observe::Calls) job.events = profiled_events(request);
  if (job.observe == Observe::Memory && !job.memory.runs && find_file_to_read(job)) return job;

  job.environment = job.clean_environment ? clean_environment() : current_environment();
  for (const std::string& entry : job.variables) set_variable(job.environment, entry);
  find_workload(job);
  if (job.memory.runs || is_firmware(job)) check_options_apply(job);
  if (job.target != nullptr && !job.models.core.empty()) {
    job.models.core = resolve_core(job.models.core, *job.target);
  }
  return job;
}

}  // namespace harness::measure
