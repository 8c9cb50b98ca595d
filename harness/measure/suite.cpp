#include "harness/measure/suite.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <filesystem>
#include <set>
#include <unordered_map>

#include "harness/base/lists.hpp"
#include "harness/base/text.hpp"
#include "harness/build/suite_hooks.hpp"
#include "harness/core/marker.h"
#include "harness/instrument/code.hpp"
#include "harness/instrument/suite_hooks.hpp"
#include "harness/result/regions.hpp"

namespace harness::measure {
namespace {

constexpr const char* kCannotSplit = "the suite cannot be split into its benchmarks: ";
constexpr const char* kWithoutInlining = "build the library itself without link-time optimisation";

/// Whether the library is told to run each benchmark's loop just once. The hooks cannot tell that
/// from the first of several rounds.
bool runs_once(const Job& job) {
  return lookup(job.environment, "BENCHMARK_MIN_TIME") == "1x" ||
         std::ranges::any_of(job.command, [](const std::string& word) {
           return is_among(word, {"--benchmark_min_time=1x", "--benchmark_dry_run",
                                  "--benchmark_dry_run=true", "--benchmark_dry_run=1"});
         });
}

/// A program may look for its data beside /proc/self/exe.
void link_neighbours(const std::string& original, const std::string& copy) {
  namespace fs = std::filesystem;
  std::error_code ignored;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder_of(original), ignored)) {
    fs::create_symlink(entry.path(), folder_of(copy) / entry.path().filename(), ignored);
  }
}

std::string message_of(const HarnessBenchmark& benchmark) {
  return quote({benchmark.message, ::strnlen(benchmark.message, sizeof benchmark.message)});
}

std::optional<Error> fault_of(const HarnessBenchmark& benchmark, bool counts_pauses,
                              const Run& run) {
  if ((benchmark.flags & HARNESS_SUITE_FAILED) != 0) {
    return Error("the benchmark reported the error " + message_of(benchmark),
                 "mend it, or leave it out with --benchmark_filter");
  }
  if ((benchmark.flags & HARNESS_SUITE_UNSEEN) != 0 && !counts_pauses) {
    return Error("the benchmark's pauses cannot be followed", kWithoutInlining);
  }
  if (benchmark.calls != 0) return std::nullopt;
  if (run.exit_status.value_or(0) != 0) {
    return Error(fmt::format("the program ended with status {} in the benchmark", *run.exit_status),
                 "see what it printed, and whether it needs to run in another folder");
  }
  return Error("the benchmark was not seen to finish its loop",
               std::string("check that it does, and ") + kWithoutInlining);
}

/// The engines and the hooks record each stretch between two pauses as a call.
void set_calls(const HarnessBenchmark& benchmark, Region& region) {
  if (region.outermost != benchmark.calls) {
    for (Counter& counter : region.counters) counter.min = counter.max = std::nullopt;
  }
  region.calls = region.outermost = region.item_calls = benchmark.calls;
  region.threads = benchmark.threads;
  region.items = benchmark.iterations;
  region.iterations = benchmark.fixed_iterations;
}

}  // namespace

Suite::Suite(Job& job, const Backend& backend)
    : copies_(job, backend, workspace_),
      counted_(copies_.files(), job),
      iterations_(job.iterations) {
  if (iterations_.are_fixed && iterations_.usual == 0) iterations_.usual = 1;
  if (iterations_.are_fixed && runs_once(job)) {
    iterations_ = {.are_fixed = true, .counts_pauses = iterations_.counts_pauses};
  }
  try {
    add_hooks(job);
  } catch (const Error& error) {
    obstacle_ = Error(kCannotSplit + error.cause(), error.remedy());
  } catch (const instrument::Unsafe& cause) {
    obstacle_ = Error(kCannotSplit + std::string(cause.what()),
                      std::string("do not strip it, and ") + kWithoutInlining);
  }
  if (obstacle_ && iterations_.are_fixed) throw Error(*obstacle_);
}

void Suite::add_hooks_to(const std::string& path, const ElfFile& file, Job& job) {
  copies_.check_usable(path);
  const Target& target = *target_of_elf(file.machine(), file.bits());
  const std::optional<ElfFile> hooks = ElfFile::open(build::suite_hooks_for(target, workspace_));
  if (!hooks) throw Error("harness's file 'suite-hooks' is missing", "install harness again");
  const std::string copy = copies_.add(
      path, instrument::add_suite_hooks(
                file, {*hooks, table_.path(), !iterations_.counts_pauses, iterations_.are_fixed}));
  if (path == job.path) job.path = job.program->path = copy;
}

void Suite::add_hooks(Job& job) {
  std::vector<std::pair<std::string, ElfFile>> files;
  for (const std::string& path : copies_.files()) {
    if (std::optional<ElfFile> elf = ElfFile::open(path)) files.emplace_back(path, std::move(*elf));
  }
  const auto first_that = [&](bool (*test)(const ElfFile&)) {
    return find_first(files, [&](const auto& file) { return test(file.second); });
  };
  if (const auto* const library = first_that(instrument::holds_benchmark_library)) {
    add_hooks_to(library->first, library->second, job);
    const auto* const random =
        iterations_.are_fixed ? first_that(instrument::holds_random_device) : nullptr;
    if (random != nullptr && random != library &&
        (random == &files.front() || first_that(instrument::imports_random_device) != nullptr)) {
      add_hooks_to(random->first, random->second, job);
    }
    // After all copies, since writing one would follow a link of its name.
    if (job.path != files.front().first)
      link_neighbours(copies_.originals().at(job.path), job.path);
    copies_.redirect(job.environment);
    // The first benchmark to call a function would pay for the loader's search for it.
    if (!job.program->loader.empty()) set_variable(job.environment, "LD_BIND_NOW=1");
    job.suite = &table_;
    return;
  }
  const std::optional<ElfFile> program = ElfFile::open(job.path);
  if (program && program->stripped()) {
    throw Error("it is stripped",
                "measure it before it is stripped, or link it with the shared library");
  }
  throw Error(
      "it has no symbol for State::StartKeepRunning",
      std::string(kWithoutInlining) + ", and name the folder of a shared one in LD_LIBRARY_PATH");
}

void Suite::before_run() { table_.reset(iterations_); }

void Suite::restore_paths(Execution& execution) const {
  for (const auto& paths : copies_.originals()) {
    const auto restore = [&](std::string& text) {
      text = replace_all(std::move(text), paths.first, paths.second);
    };
    for (std::string& warning : execution.run.warnings) restore(warning);
    for (Function& function : execution.run.functions) restore(function.module);
    for (Counter& counter : execution.run.counters) restore(counter.reason);
    if (!execution.recording) continue;
    restore(execution.recording->program);
    for (auto& [number, path] : execution.recording->modules) restore(path);
  }
}

void Suite::describe(Run& run) const {
  run.may_vary = run.may_vary || obstacle_ || !iterations_.are_fixed;
  obstacle_ ? warn(run, obstacle_->what()) : describe_benchmarks(run);
  counted_.add_to(run, obstacle_.has_value());
}

void Suite::describe_benchmarks(Run& run) const {
  std::unordered_map<std::string, size_t> indices;
  for (const Region& region : run.regions) indices.emplace(region.name, indices.size());
  std::set<std::string> skipped;
  bool has_any = false;
  for (const HarnessBenchmark& benchmark : table_.benchmarks()) {
    if ((benchmark.flags & HARNESS_SUITE_REACHED) == 0) continue;
    has_any = true;
    const std::string name = region_name(table_.name_of(benchmark));
    if ((benchmark.flags & (HARNESS_SUITE_SKIPPED | HARNESS_SUITE_FAILED)) ==
        HARNESS_SUITE_SKIPPED) {
      warn(run, "the benchmark " + quote(name) + " was skipped: " + message_of(benchmark));
      skipped.insert(name);
      continue;
    }
    const auto [index, is_new] = indices.emplace(name, run.regions.size());
    if (is_new) run.regions.push_back({.name = name, .counters = run.counters});
    Region& region = run.regions[index->second];
    set_calls(benchmark, region);
    std::optional<Error> fault = fault_of(benchmark, iterations_.counts_pauses, run);
    if (!fault && is_new) fault.emplace("the benchmark's region was not seen", "see the warnings");
    if (!fault) continue;
    warn(run, quote(name) + " is not counted: " + fault->what());
    region = {.name = name, .calls = 1, .outermost = 1, .counters = std::move(region.counters)};
    for (Counter& counter : region.counters) {
      counter = {.name = counter.name, .reason = fault->cause(), .remedy = fault->remedy()};
    }
  }
  std::erase_if(run.regions, [&](const Region& region) { return skipped.contains(region.name); });
  warn_of_short_regions(run);

  const HarnessSuite& suite = table_.suite();
  if (suite.is_unfamiliar != 0) {
    mark_incomplete(run, std::string(kCannotSplit) +
                             "its version of Google Benchmark is not known; use 1.7 to 1.9");
  } else if (suite.dropped != 0) {
    mark_incomplete(
        run, fmt::format("some benchmarks were not counted, since there is room for {} "
                         "with names of up to {} bytes; run part of the suite with "
                         "--benchmark_filter",
                         with_commas(HARNESS_SUITE_BENCHMARKS), with_commas(HARNESS_MAX_NAME)));
  } else if (!has_any) {
    warn(run, "the program was not seen to run any benchmark; check its arguments and any filter");
  }
}

}  // namespace harness::measure
