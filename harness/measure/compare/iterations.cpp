#include "harness/measure/compare/iterations.hpp"

#include <algorithm>
#include <map>

#include "harness/base/text.hpp"
#include "harness/binary/frameworks.hpp"
#include "harness/measure/compare/passes.hpp"
#include "harness/trace/marker.hpp"

namespace harness::measure {
namespace {

/// The largest power of ten that keeps a benchmark within a million instructions. So the entry to
/// a short loop hardly shows in the cost of an iteration. One whose author has chosen a number has
/// no warm-up, and gets more. With only a clock, a nanosecond stands for an instruction.
uint64_t iterations_for(const Region& trial) {
  const double budget = contains(trial.name, "/iterations:") ? 1e8 : 1e6;
  const auto has_value = [](const Counter& counter) { return counter.value.has_value(); };
  const Counter* const cost = find_first(trial.counters, has_value);
  const double each = cost != nullptr ? per_item(trial, *cost).value_or(budget) : budget;
  uint64_t iterations = 1;
  while (static_cast<double>(iterations * 10) * std::max(each, 1.0) <= budget) iterations *= 10;
  return iterations;
}

/// The iterations that give a benchmark the work that it had in a finished run, or 0. An exact cost
/// per iteration depends on their number, as when a vector grows. CSV does not hold that number,
/// and the library's own rounds differ, so that only their sum can be matched.
uint64_t iterations_in(const Run& run, const Region& region) {
  if (region.iterations != 0) return region.iterations;
  if (find_by(region.counters, &Counter::source, Source::Exact) == nullptr) return 0;
  return region.items / std::max<uint64_t>(run.may_vary ? region.threads : region.calls, 1);
}

Request trial_request(const CompareRequest& compare, const Host& host, const Entry& entry) {
  std::string backend = entry.machine ? entry.request.backend : first_backend(compare, host, entry);
  const std::string native = host.native_backend();
  if (compare.common.backend.empty() && runs_on_this_cpu(compare, host, entry) &&
      entry.request.engine.cpu.empty() && entry.request.engine.sysroot.empty() &&
      !host.obstacle(native, *entry.target)) {
    backend = native;
  }
  Request request = pass_request(compare, host, entry, Pass::First, backend);
  request.events.clear();
  parse_event_list(std::string(kInstructions) + "," + kClockEvent, request.events);
  request.mix = false;
  request.function.clear();
  request.models = {};
  request.iterations = {.are_fixed = true, .usual = 1, .counts_pauses = true};
  return request;
}

/// Whether there is anything to compare in a suite that cannot be split up.
bool is_of_use_whole(const CompareRequest& compare, const Entry& entry) {
  const std::optional<ElfFile> elf = ElfFile::open(entry.program);
  return (elf && !trace::read_marker_notes(*elf).empty()) ||
         std::ranges::any_of(compare.gate.limits,
                             [](const Limit& limit) { return limit.scope == "total"; });
}

}  // namespace

void try_suite(const CompareRequest& compare, const Host& host,
               const std::function<Run(const Request&)>& run, Entry& entry) {
  Iterations& iterations = entry.request.iterations;
  const bool has_harness = !entry.machine || !entry.machine->harness.empty();
  if (is_bare_metal(*entry.target) || !has_harness ||
      host.can(compare.common.backend, &Capabilities::own_probe) ||
      framework_of(entry.program, {.triplet = entry.target->triplet}) != kGoogleBenchmark) {
    iterations = {};
    return;
  }
  if (iterations.usual != 0) return;
  Run trial;
  try {
    trial = run(trial_request(compare, host, entry));
  } catch (const Error&) {
    if (!is_of_use_whole(compare, entry)) throw;
    iterations = {};
    return;
  }
  iterations.are_fixed = true;
  iterations.usual = 1;
  for (const Region& region : trial.regions) {
    if (region.iterations != 0) iterations.by_name.emplace(region.name, iterations_for(region));
  }
}

void agree_on_iterations(const CompareRequest& compare, std::vector<Entry>& entries) {
  std::map<std::string, uint64_t> given = compare.common.iterations.by_name;
  std::map<std::string, uint64_t> fewest;
  for (const Entry& entry : entries) {
    for (const Region& region : entry.run.regions) {
      const uint64_t count = entry.is_done ? iterations_in(entry.run, region) : 0;
      if (count != 0) given.emplace(region.name, count);
    }
    if (entry.is_done) continue;
    for (const auto& [name, count] : entry.request.iterations.by_name) {
      uint64_t& least = fewest.emplace(name, count).first->second;
      least = std::min(least, count);
    }
  }
  given.merge(fewest);
  for (Entry& entry : entries) {
    if (entry.is_done) continue;
    for (auto& [name, count] : entry.request.iterations.by_name) count = given.at(name);
  }
}

}  // namespace harness::measure
