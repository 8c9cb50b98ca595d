#include "harness/cli/compare_passes.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "harness/analysis/compare/comparison.hpp"
#include "harness/analysis/models.hpp"
#include "harness/base/text.hpp"
#include "harness/build/target_choice.hpp"
#include "harness/cli/exit_status.hpp"
#include "harness/cli/program_output.hpp"
#include "harness/result/result_file.hpp"

namespace harness::cli {
namespace {

constexpr std::string_view kErrorPrefix = "harness: ";
constexpr const char* kClock = "duration_time";
constexpr const char* kExactEvents = "instructions,branches";
constexpr const char* kModelledEvents =
    "cycles,cache-misses,L1-dcache-loads,L1-dcache-load-misses,L1-dcache-store-misses,"
    "L1-icache-load-misses,branch-misses";
/// Few enough for any PMU to count them all the time.
constexpr const char* kMeasuredEvents =
    "instructions,cycles,cache-misses,L1-dcache-load-misses,branch-misses";

Words flags_of(const Entry& entry) {
  if (!entry.recipe) return {};
  Words flags = entry.target->flags;
  build::override_flags(flags, entry.recipe->flags);
  return flags;
}

/// The core that the flags tune for, if there is a model of it.
std::string core_of(const CompareOptions& options, const Entry& entry) {
  if (!entry.core.empty() || !options.models) return entry.core;
  try {
    const std::string core = build::core_in(flags_of(entry));
    return core.empty() ? core : resolve_core(core, *entry.target);
  } catch (const Error&) {
    return "";
  }
}

/// What the exact engine is to emulate.
Words emulation_words(const CompareOptions& options, const Entry& entry) {
  Words words;
  if (!entry.cpu.empty()) append(words, {"--cpu", entry.cpu});
  if (entry.vector_bits != 0) append(words, {"--vector-bits", std::to_string(entry.vector_bits)});
  if (!options.sysroot.empty() && !is_bare_metal(*entry.target)) {
    append(words, {"--sysroot", options.sysroot});
  }
  return words;
}

Words exact_options(const CompareOptions& options, const Entry& entry, Backend backend) {
  Words words;
  for (const std::string& list : options.events) append(words, {"-e", list});
  if (words.empty()) append(words, {"-e", kExactEvents});
  if (options.events.empty() && options.models && backend != Backend::Native)
    append(words, {"-e", kModelledEvents});
  // Another machine chooses its own engine, and this option would rule out its PMU.
  if (backend == Backend::Qemu || backend == Backend::Native) words.emplace_back("--mix");
  if (!options.function.empty()) append(words, {"--function", options.function});
  std::optional<Caches> caches = entry.caches;
  if (!caches && options.models && entry.target->base.empty() &&
      build::names_core_without_caches(flags_of(entry))) {
    caches = Caches{};
  }
  if (caches) append(words, {"--cache", to_string(*caches)});
  const std::string core = backend == Backend::Qemu ? core_of(options, entry) : entry.core;
  if (!core.empty()) append(words, {"--core", core});
  // With a clock to read, a machine that has neither a PMU nor QEMU still runs the program.
  if (backend == Backend::Auto) append(words, {"-e", kClock});
  return words;
}

Words measuring_options(const CompareOptions& options, Backend backend) {
  Words words;
  for (const std::string& list : options.events) append(words, {"-e", list});
  if (backend == Backend::Probe) return words;
  if (words.empty()) append(words, {"-e", kMeasuredEvents});
  append(words, {"-e", kClock});
  return words;
}

Words launch_words(const CompareOptions& options, const Entry& entry) {
  Words words;
  if (!entry.machine) append(words, {"--target", entry.target->name});
  if (options.timeout) {
    const auto limit = std::chrono::ceil<std::chrono::milliseconds>(*options.timeout);
    append(words, {"--timeout", std::to_string(limit.count()) + "ms"});
  }
  if (is_bare_metal(*entry.target)) {
    const qemu::BoardOptions& board = options.board;
    if (!board.machine.empty()) append(words, {"--machine", board.machine});
    if (board.ram != 0) append(words, {"--ram", std::to_string(board.ram)});
    if (!board.stop_at.empty()) append(words, {"--stop-at", board.stop_at});
    return words;
  }
  if (!entry.inherits_environment) words.emplace_back("--clean-env");
  for (const std::string& variable : options.variables) append(words, {"--env", variable});
  return words;
}

/// The last of harness's own lines among a program's messages, without its prefix.
std::string error_in(std::string_view messages) {
  const size_t start = messages.rfind(kErrorPrefix);
  if (start == std::string_view::npos) return "";
  return printable(split(messages.substr(start + kErrorPrefix.size()), '\n').front());
}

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

/// The clock is in `times` for the whole program, and is named `time` in a region.
void name_clocks(Run& run) {
  const auto is_clock = [](const Counter& counter) { return counter.name == kClock; };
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

}  // namespace

std::vector<Pass> timed_passes(const CompareOptions& options, const Entry& entry) {
  if (is_exact(options.backend) || is_bare_metal(*entry.target)) return {};
  if (options.repeats == 0) return {};
  if (entry.probe_folder.empty()) return {Pass::Timed};
  return {Pass::Timed, Pass::Regions};
}

Words stat_options(const CompareOptions& options, const Entry& entry, Pass pass, Backend backend) {
  if (pass != Pass::First && backend != Backend::Probe) backend = Backend::Perf;
  Words words = {"--backend", name_of(backend), "--no-progress", "-o", "/dev/null"};
  append(words, reads_counters(backend) ? measuring_options(options, backend)
                                        : exact_options(options, entry, backend));
  append(words, launch_words(options, entry));
  if (!reads_counters(backend) || is_bare_metal(*entry.target)) {
    append(words, emulation_words(options, entry));
  }
  if (pass == Pass::First || is_bare_metal(*entry.target)) return words;
  append(words, {"-r", std::to_string(options.repeats), "--warmup", "1"});
  if (!options.pin.empty()) append(words, {"--pin", options.pin});
  return words;
}

Words memory_command(const CompareOptions& options, Entry entry) {
  Words words = {"memory", "-o", "/dev/null"};
  append(words, launch_words(options, entry));
  if (is_native_cpu(entry.cpu)) entry.cpu.clear();  // only QEMU follows memory
  append(words, emulation_words(options, entry));
  return words;
}

void adopt_memory(const Run& measured, Run& run) {
  if (measured.exit_status != run.exit_status) {
    throw Error(fmt::format("the run that followed its memory ended with status {}",
                            measured.exit_status.value_or(0)),
                "run it under harness memory to see why");
  }
  const Counter* const first =
      find_counter(run.function.empty() ? run.counters : run.whole_program, "instructions");
  const auto* const work = std::get_if<int64_t>(find_fact(measured.engine, "work"));
  // The wrappers only add to a count.
  constexpr double kLeastShare = 0.25;
  if (first != nullptr && work != nullptr && run.backend == measured.backend && !run.may_vary &&
      static_cast<double>(*work) < kLeastShare * first->value.value_or(0)) {
    const Error error(
        "a second run did far less work than the first, so its memory and times are of other work",
        "let the program keep nothing from one run to the next");
    mark_incomplete(run, error.what());
    throw Error(error);
  }
  run.memory = measured.memory;
  run.complete = run.complete && measured.complete;
  std::erase_if(run.memory, [](const Counter& number) { return number.name == "rss_peak"; });
  for (const std::string& warning : measured.warnings) warn(run, warning);
}

Run read_pass(const Outcome& outcome, std::string_view saved) {
  const std::string error = error_in(outcome.messages);
  if (saved.empty()) {
    if (!error.empty()) throw Error(error, "");
    throw Error(fmt::format("harness stat ended with status {} and no result", outcome.status),
                "run the program under harness stat to see why");
  }
  Run run = read_result(saved, "the result of harness stat").runs.front();
  if (outcome.status == kHarnessFailed && run.exit_status != kHarnessFailed)
    mark_incomplete(run, error);
  name_clocks(run);
  return run;
}

void merge_pass(Run& run, Run timed, Pass pass, bool has_pmu, const Facts& memory_output) {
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
  for (Region& region : run.regions) {
    for (const Region& measured : timed.regions) {
      if (measured.name != region.name) continue;
      merge_counters(region.counters, measured.counters, has_pmu);
      if (measured.calls != region.calls) continue;
      region.items = measured.items;
      region.item_calls = measured.item_calls;
    }
  }
  // A header can be included and no region reached.
  if (pass == Pass::Regions && run.regions.empty()) return;
  for (const std::string& warning : timed.warnings) warn(run, warning);
  run.complete = run.complete && timed.complete;
}

void adopt_run(const CompareOptions& options, Run run, const Outcome& outcome, Entry& entry) {
  run.label = entry.label;
  run.target = entry.target->name;
  run.size = entry.size;
  run.command = {entry.binary != nullptr ? entry.binary->path : options.program_name};
  append(run.command, options.arguments);
  std::erase_if(run.build, [](const auto& fact) { return fact.first == "path"; });
  run.build.insert(run.build.begin(), entry.product.facts.begin(), entry.product.facts.end());
  if (entry.binary != nullptr) run.build.emplace(run.build.begin(), "path", entry.binary->path);

  const std::string path = entry.folder + "/" + options.program_name;
  const auto rename = [&](std::string& text) {
    if (const size_t at = text.find(path); at != std::string::npos) {
      text.replace(at, path.size(), run.command.front());
    }
  };
  for (std::string& warning : run.warnings) rename(warning);
  for (Function& function : run.functions) rename(function.module);
  for (Counter& counter : run.counters) rename(counter.reason);

  const std::string core = build::core_in(flags_of(entry));
  const Counter* const cycles = find_counter(run.counters, "cycles");
  if (cycles != nullptr && cycles->source == Source::Modelled && cycles->value && !core.empty() &&
      core_of(options, entry).empty()) {
    warn(run, "there is no cycle model of " + printable(core) + ", so its cycles are those of " +
                  fact_text(cycles->parameters, "core") + "; --core chooses another");
  }

  if (run.exit_status.value_or(0) != 0) {
    std::string said;
    for (const std::string_view line : split(trim(outcome.messages), '\n')) {
      if (!line.empty() && !line.starts_with(kErrorPrefix)) said.append(line) += '\n';
    }
    if (!said.empty()) entry.messages.push_back(said);
  }
  entry.run = std::move(run);
}

}  // namespace harness::cli
