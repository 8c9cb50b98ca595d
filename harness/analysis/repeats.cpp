#include "harness/analysis/repeats.hpp"

#include <algorithm>
#include <functional>
#include <map>
#include <unordered_map>

#include "harness/analysis/statistics.hpp"
#include "harness/base/lists.hpp"
#include "harness/base/rounding.hpp"
#include "harness/result/regions.hpp"

namespace harness {
namespace {

uint64_t rounded_mean(const std::vector<double>& samples) { return nearest_count(mean(samples)); }

std::optional<uint64_t> mean_member(const std::vector<const Counter*>& counters,
                                    std::optional<uint64_t> Counter::* member) {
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
    merged.min = std::min(merged.min, counter->min);
    merged.max = std::max(merged.max, counter->max);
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

/// The mean of each class over the `parts` (runs, regions or phases) that have a mix.
template <typename Part>
std::optional<Mix> merge_mix(const std::vector<const Part*>& parts) {
  Mix merged;
  for (size_t index = 0; index < merged.counts.size(); ++index) {
    std::vector<double> samples;
    for (const Part* part : parts) {
      if (part->mix) samples.push_back(static_cast<double>(part->mix->counts[index]));
    }
    if (samples.empty()) return std::nullopt;
    merged.counts[index] = rounded_mean(samples);
  }
  return merged;
}

/// Merges the counters and mix of the regions or phases of each name, and then calls `finish` with
/// the merged one and its repeats.
template <typename Part, typename Finish>
std::vector<Part> merge_parts(const std::vector<Run>& runs, std::vector<Part> Run::* section,
                              Finish finish) {
  std::vector<Part> merged;
  std::unordered_map<std::string, std::vector<const Part*>> by_name;
  for (const Run& run : runs) {
    for (const Part& part : run.*section) {
      if (by_name[part.name].empty()) merged.push_back(part);
      by_name[part.name].push_back(&part);
    }
  }
  for (Part& part : merged) {
    const std::vector<const Part*>& repeats = by_name[part.name];
    std::vector<const std::vector<Counter>*> lists =
        transformed(repeats, [&](const Part* repeat) { return &repeat->counters; });
    for (Counter& counter : part.counters) counter = merge_counter(counter, lists, runs.size());
    part.mix = merge_mix(repeats);
    finish(part, repeats);
  }
  return merged;
}

void merge_region(Region& region, const std::vector<const Region*>& repeats) {
  for (const auto member : {&Region::calls, &Region::outermost, &Region::threads, &Region::items,
                            &Region::item_calls}) {
    std::vector<double> samples = transformed(
        repeats, [&](const Region* repeat) { return static_cast<double>(repeat->*member); });
    region.*member = rounded_mean(samples);
  }
  std::map<std::string, uint64_t> sums;
  for (const Region* repeat : repeats) {
    for (const auto& [name, instructions] : repeat->functions) sums[name] += instructions;
  }
  region.functions.assign(sums.begin(), sums.end());
  for (auto& [name, sum] : region.functions) sum = (sum + repeats.size() / 2) / repeats.size();
  std::ranges::stable_sort(region.functions, std::greater(), &Sums::value_type::second);
}

/// The runs with each region scaled to the work that it did first. A framework chooses that anew in
/// each run, and the spread of its choices says nothing of the cost per item.
std::vector<Run> with_equal_work(std::vector<Run> runs) {
  std::unordered_map<std::string_view, const Region*> first;
  for (Run& run : runs) {
    for (Region& region : run.regions)
      scale_to_work_of(*first.try_emplace(region.name, &region).first->second, region);
  }
  return runs;
}

std::vector<Function> merge_functions(const std::vector<Run>& runs) {
  std::optional<Function> merged;
  std::vector<double> calls;
  std::vector<double> instructions;
  for (const Run& run : runs) {
    if (run.functions.empty()) continue;
    merged = run.functions.front();
    calls.push_back(static_cast<double>(merged->calls.value_or(0)));
    instructions.push_back(static_cast<double>(merged->inclusive.front().second));
  }
  if (!merged) return {};
  merged->calls = rounded_mean(calls);
  merged->has_inlined_calls = std::ranges::any_of(runs, [](const Run& run) {
    return std::ranges::any_of(run.functions, &Function::has_inlined_calls);
  });
  merged->inclusive.front().second = rounded_mean(instructions);
  return {*merged};
}

}  // namespace

Run merge_repeats(const std::vector<Run>& runs) {
  Run merged = runs.front();
  if (runs.size() == 1) return merged;
  merged.repeats = runs.size();
  merged.regions = has_framework(merged)
                       ? merge_parts(with_equal_work(runs), &Run::regions, merge_region)
                       : merge_parts(runs, &Run::regions, merge_region);
  merged.phases = merge_parts(runs, &Run::phases, [](Phase&, const std::vector<const Phase*>&) {});
  std::vector<const Run*> repeats = transformed(runs, [&](const Run& run) { return &run; });
  merged.mix = merge_mix(repeats);
  merged.functions = merge_functions(runs);
  for (const auto section : {&Run::counters, &Run::whole_program, &Run::times}) {
    std::vector<const std::vector<Counter>*> lists =
        transformed(runs, [&](const Run& run) { return &(run.*section); });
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
