#include "harness/analysis/repeats.hpp"

#include <algorithm>
#include <cmath>
#include <unordered_map>

#include "harness/analysis/statistics.hpp"

namespace harness {
namespace {

uint64_t rounded_mean(const std::vector<double>& samples) {
  return static_cast<uint64_t>(std::llround(mean(samples)));
}

std::optional<uint64_t> mean_member(const std::vector<const Counter*>& counters,
                                    std::optional<uint64_t> Counter::*member) {
  std::vector<double> samples;
  for (const Counter* counter : counters) {
    if (!(counter->*member)) return std::nullopt;
    samples.push_back(static_cast<double>(*(counter->*member)));
  }
  return rounded_mean(samples);
}

/// `lists` has the counters of each run.
Counter merge_counter(const Counter& first, const std::vector<const std::vector<Counter>*>& lists,
                      size_t runs) {
  std::vector<const Counter*> counted;
  for (const std::vector<Counter>* list : lists) {
    const Counter* const counter = find_counter(*list, first.name);
    if (counter != nullptr && counter->value) counted.push_back(counter);
  }
  if (counted.empty()) return first;

  Counter merged = *counted.front();
  for (const Counter* counter : counted) {
    merged.samples.push_back(*counter->value);
    merged.bound = combine(merged.bound, counter->bound);
    merged.least = std::min(merged.least, counter->least);
    merged.most = std::max(merged.most, counter->most);
    if (counter->source == Source::Scaled) merged.source = Source::Scaled;
  }
  merged.value = mean(merged.samples);
  merged.deviation = standard_deviation(merged.samples);
  for (const auto member : {&Counter::raw_value, &Counter::enabled_ns, &Counter::running_ns}) {
    merged.*member = mean_member(counted, member);
  }
  if (counted.size() < runs) {
    merged.note += std::string(merged.note.empty() ? "" : "; ") + "counted in only " +
                   std::to_string(counted.size()) + " of " + std::to_string(runs) + " runs";
  }
  return merged;
}

std::vector<Region> merge_regions(const std::vector<Run>& runs) {
  std::vector<Region> merged;
  std::unordered_map<std::string, std::vector<const Region*>> by_name;
  for (const Run& run : runs) {
    for (const Region& region : run.regions) {
      if (by_name[region.name].empty()) merged.push_back(region);
      by_name[region.name].push_back(&region);
    }
  }
  for (Region& region : merged) {
    const std::vector<const Region*>& repeats = by_name[region.name];
    std::vector<const std::vector<Counter>*> lists;
    lists.reserve(repeats.size());
    for (const Region* repeat : repeats) lists.push_back(&repeat->counters);
    for (Counter& counter : region.counters) counter = merge_counter(counter, lists, runs.size());
    for (const auto member : {&Region::calls, &Region::outermost, &Region::threads, &Region::items,
                              &Region::item_calls}) {
      std::vector<double> samples;
      samples.reserve(repeats.size());
      for (const Region* repeat : repeats) samples.push_back(static_cast<double>(repeat->*member));
      region.*member = rounded_mean(samples);
    }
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
  merged.regions = merge_regions(runs);
  merged.functions = merge_functions(runs);
  for (const auto section : {&Run::counters, &Run::whole_program, &Run::times}) {
    std::vector<const std::vector<Counter>*> lists;
    lists.reserve(runs.size());
    for (const Run& run : runs) lists.push_back(&(run.*section));
    for (Counter& counter : merged.*section) counter = merge_counter(counter, lists, runs.size());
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
