#include "harness/analysis/repeats.hpp"

#include <algorithm>
#include <cmath>

#include "harness/analysis/statistics.hpp"

namespace harness {
namespace {

uint64_t rounded_mean(const std::vector<double>& samples) {
  return static_cast<uint64_t>(std::llround(mean(samples)));
}

std::optional<uint64_t> mean_of(const std::vector<const Counter*>& counters,
                                std::optional<uint64_t> Counter::*member) {
  std::vector<double> samples;
  for (const Counter* counter : counters) {
    if (!(counter->*member)) return std::nullopt;
    samples.push_back(static_cast<double>(*(counter->*member)));
  }
  return rounded_mean(samples);
}

Counter merge_counter(const Counter& first, const std::vector<Run>& runs,
                      std::vector<Counter> Run::*section) {
  std::vector<const Counter*> counted;
  for (const Run& run : runs) {
    const Counter* const counter = find_counter(run.*section, first.name);
    if (counter != nullptr && counter->value) counted.push_back(counter);
  }
  if (counted.empty()) return first;

  Counter merged = *counted.front();
  for (const Counter* counter : counted) {
    merged.samples.push_back(*counter->value);
    merged.bound = combine(merged.bound, counter->bound);
    if (counter->source == Source::Scaled) merged.source = Source::Scaled;
  }
  merged.value = mean(merged.samples);
  merged.deviation = standard_deviation(merged.samples);
  for (const auto member : {&Counter::raw_value, &Counter::enabled_ns, &Counter::running_ns}) {
    merged.*member = mean_of(counted, member);
  }
  if (counted.size() < runs.size()) {
    merged.note += std::string(merged.note.empty() ? "" : "; ") + "counted in only " +
                   std::to_string(counted.size()) + " of " + std::to_string(runs.size()) + " runs";
  }
  return merged;
}

std::vector<Function> merge_functions(const std::vector<Run>& runs) {
  std::optional<Function> merged;
  std::vector<double> calls;
  std::vector<double> instructions;
  for (const Run& run : runs) {
    if (run.functions.empty()) continue;
    merged = run.functions.front();
    calls.push_back(static_cast<double>(merged->calls));
    instructions.push_back(static_cast<double>(merged->inclusive_instructions));
  }
  if (!merged) return {};
  merged->calls = rounded_mean(calls);
  merged->inclusive_instructions = rounded_mean(instructions);
  return {*merged};
}

}  // namespace

Run merge_repeats(const std::vector<Run>& runs) {
  Run merged = runs.front();
  if (runs.size() == 1) return merged;
  merged.repeats = runs.size();
  merged.functions = merge_functions(runs);
  for (const auto section : {&Run::counters, &Run::whole_program, &Run::times}) {
    for (Counter& counter : merged.*section) counter = merge_counter(counter, runs, section);
  }
  for (const Run& run : runs) {
    merged.complete = merged.complete && run.complete;
    merged.may_vary = merged.may_vary || run.may_vary;
    for (const std::string& warning : run.warnings) warn(merged, warning);
    if (run.exit_status != runs.front().exit_status) {
      warn(merged, "the runs did not all end with the same exit status");
    }
    if (merged.exit_status == 0) {
      merged.exit_status = run.exit_status;
      merged.signal = run.signal;
    }
  }
  return merged;
}

}  // namespace harness
