#include "harness/measure/compare/merge.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <unordered_map>

#include "backends/exact/event_kinds.hpp"
#include "harness/analysis/compare/quantities.hpp"
#include "harness/base/text.hpp"
#include "harness/measure/compare/program_output.hpp"
#include "harness/result/regions.hpp"

namespace harness::measure {
namespace {

bool is_software(const Counter& counter) {
  return counter.name == "time" || exact::is_kept_by_kernel({.base = counter.name});
}

/// Replaces the counter of that name, or adds it.
void put_counter(Counter counter, std::string_view prefix, std::vector<Counter>& counters) {
  counter.name.insert(0, prefix);
  const auto own = std::ranges::find(counters, counter.name, &Counter::name);
  (own != counters.end() ? *own : counters.emplace_back()) = std::move(counter);
}

void merge_counters(std::vector<Counter>& counters, const std::vector<Counter>& measured,
                    bool has_pmu) {
  for (const Counter& counter : measured) {
    if (!counter.value || !(has_pmu || is_software(counter))) continue;
    const Counter* const own = find_counter(counters, counter.name);
    if (own == nullptr && counter.name != "time") continue;
    const Source source = own != nullptr ? own->source : Source::Unavailable;
    if (source == Source::Modelled) put_counter(*own, kModelledPrefix, counters);
    put_counter(counter, source == Source::Exact ? kMeasuredPrefix : "", counters);
  }
}

/// A timed run may have done another amount of work than the counted one, whose items stand.
void merge_timed_regions(std::vector<Region> timed, bool has_pmu, Run& run) {
  std::unordered_map<std::string_view, Region*> by_name;
  for (Region& measured : timed) by_name[measured.name] = &measured;
  for (Region& region : run.regions) {
    Region* const measured = value_or(by_name, region.name, nullptr);
    if (measured == nullptr) continue;
    // An older harness on another machine finds items only in the timed run.
    if (region.items == 0 && measured->calls == region.calls) {
      region.items = measured->items;
      region.item_calls = measured->item_calls;
    }
    if (has_framework(run) || (has_items(region) && has_items(*measured)))
      scale_to_work_of(region, *measured);
    merge_counters(region.counters, measured->counters, has_pmu);
  }
}

/// Without the lines of harness itself, or of its runtime.
std::string own_messages(std::string_view messages) {
  std::string text;
  for (const std::string_view line : split(trim(messages), '\n')) {
    if (!line.empty() && !line.starts_with("harness: ")) text.append(line) += '\n';
  }
  return text;
}

}  // namespace

void name_clocks(Run& run) {
  const auto is_clock = [](const Counter& counter) { return counter.name == kClockEvent; };
  std::erase_if(run.counters, is_clock);
  std::erase_if(run.whole_program, is_clock);
  for (Phase& phase : run.phases) std::erase_if(phase.counters, is_clock);
  for (Region& region : run.regions) {
    std::erase_if(region.counters,
                  [&](const Counter& each) { return is_clock(each) && !each.value; });
    for (Counter& counter : region.counters) {
      if (is_clock(counter)) counter.name = "time";
    }
  }
}

void adopt_first_pass(const CompareRequest& compare, PassResult first, Entry& entry) {
  Run& run = entry.run = std::move(first.run);
  name_run(entry);
  run.target = entry.target->name;
  run.size = entry.size;
  run.command = {entry.binary != nullptr ? entry.binary->path : compare.program_name};
  append(run.command, with_values(compare.arguments, entry.parameters));
  std::erase_if(run.build, [](const auto& fact) { return fact.first == "path"; });
  run.build.insert(run.build.begin(), entry.product.facts.begin(), entry.product.facts.end());
  if (entry.binary != nullptr) run.build.emplace(run.build.begin(), "path", entry.binary->path);

  const auto rename = [&](std::string& text) {
    text = replace_all(std::move(text), entry.program, run.command.front());
  };
  for (std::string& warning : run.warnings) rename(warning);
  for (Function& function : run.functions) rename(function.module);
  for (Counter& counter : run.counters) rename(counter.reason);

  const std::string core = unmodelled_core(compare, entry);
  const Counter* const cycles = find_counter(run.counters, "cycles");
  if (cycles != nullptr && cycles->source == Source::Modelled && cycles->value && !core.empty()) {
    warn(run, "there is no cycle model of " + printable(core) + ", so its cycles are those of " +
                  fact_text(cycles->parameters, fact::kCore) + "; --core chooses another");
  }

  const std::string messages = own_messages(first.messages);
  if (run.exit_status.value_or(0) != 0 && !messages.empty()) entry.messages.push_back(messages);
}

void merge_memory(const Run& measured, Run& run) {
  if (measured.exit_status != run.exit_status) {
    throw Error(fmt::format("the run that followed its memory ended with status {}",
                            measured.exit_status.value_or(0)),
                "run it under harness memory to see why");
  }
  const Counter* const first =
      find_counter(run.function.empty() ? run.counters : run.whole_program, "instructions");
  const auto* const work = std::get_if<int64_t>(find_fact(measured.engine, fact::kWork));
  // The wrappers only add to a count.
  constexpr double kLeastShare = 0.25;
  if (first != nullptr && work != nullptr && run.backend == measured.backend && !run.may_vary &&
      static_cast<double>(*work) < kLeastShare * first->value.value_or(0)) {
    const Error error(
        "a second run did far less work than the first, so its memory and times would not match "
        "its counts",
        "make sure that the program keeps no state between runs");
    mark_incomplete(run, error.what());
    throw Error(error);
  }
  run.memory = measured.memory;
  if (const Fact* const backend = find_fact(measured.engine, fact::kMemoryBackend)) {
    run.engine.emplace_back(fact::kMemoryBackend, *backend);
  }
  run.complete = run.complete && measured.complete;
  std::erase_if(run.memory, [](const Counter& number) { return number.name == "rss_peak"; });
  for (const std::string& warning : measured.warnings) warn(run, warning);
}

void merge_timed_pass(Run& run, Run timed, Pass pass, bool has_pmu, const Facts& memory_output) {
  if (timed.exit_status != run.exit_status) {
    const std::string why = timed.warnings.empty() ? "" : ": " + timed.warnings.back();
    mark_incomplete(run, fmt::format("not timed, since on the real CPU it ended with status {}{}",
                                     timed.exit_status.value_or(0), why));
    return;
  }
  const bool was_counted = ran_in_engine(run);
  if (pass == Pass::Timed) {
    if (timed.complete) compare_outputs(memory_output, timed.output, run);
    run.times = std::move(timed.times);
    run.repeats = timed.repeats;
    if (!was_counted) run.counters = timed.counters;
    merge_counters(run.function.empty() ? run.counters : run.whole_program, timed.counters,
                   has_pmu);
  }
  if (!was_counted && !timed.regions.empty()) run.regions = timed.regions;
  merge_timed_regions(std::move(timed.regions), has_pmu, run);
  // A header can be included and no region reached.
  if (pass == Pass::Regions && run.regions.empty()) return;
  for (const std::string& warning : timed.warnings) warn(run, warning);
  run.complete = run.complete && timed.complete;
}

bool add_timed_passes(const CompareRequest& compare, const std::vector<Pass>& passes,
                      const std::function<Run(Pass)>& run_timed, bool has_pmu, Entry& entry) {
  for (const Pass pass : passes) {
    if (!is_worth_timing(compare, entry.run)) return false;
    try {
      merge_timed_pass(entry.run, run_timed(pass), pass, has_pmu, entry.memory_output);
    } catch (const Error& error) {
      warn(entry.run, std::string("not timed: ") + error.what());
    }
  }
  return true;
}

}  // namespace harness::measure
