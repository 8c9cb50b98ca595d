#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <chrono>
#include <filesystem>
#include <set>
#include <thread>

#include "harness/analysis/compare/gate.hpp"
#include "harness/base/text.hpp"
#include "harness/build/diagnostics.hpp"
#include "harness/cli/commands.hpp"
#include "harness/cli/compare_baseline.hpp"
#include "harness/cli/compare_local.hpp"
#include "harness/cli/compare_remote.hpp"
#include "harness/cli/progress.hpp"
#include "harness/cli/terminal.hpp"

namespace harness::cli {
namespace {

size_t usable_cpus() {
  cpu_set_t set{};
  if (::sched_getaffinity(0, sizeof set, &set) != 0) return 1;
  return static_cast<size_t>(CPU_COUNT(&set));
}

/// Does `work` for each entry, `jobs` at a time. An entry for which it throws has failed.
void for_each(const std::vector<Entry*>& entries, size_t jobs, StatusLine& status,
              const std::function<void(Entry&)>& work) {
  std::atomic<size_t> next = 0;
  const auto take_turns = [&] {
    for (size_t index = next++; index < entries.size(); index = next++) {
      Entry& entry = *entries[index];
      status.begin(entry.label);
      try {
        work(entry);
      } catch (const Error& error) {
        fail(entry, error);
      } catch (const std::exception& exception) {
        fail(entry, Error(exception.what(), ""));
      } catch (const Interrupted&) {
        next = entries.size();
      }
      status.end(entry.label);
    }
  };
  std::vector<std::jthread> helpers;
  while (helpers.size() + 1 < std::min(jobs, entries.size())) helpers.emplace_back(take_turns);
  take_turns();
  helpers.clear();
  Workspace::check_interrupt();
}

/// Prints what compilers and programs said: once, however many targets said it.
void print_messages(std::vector<Entry>& entries) {
  std::set<std::string> seen;
  for (Entry& entry : entries) {
    for (const std::string& message : std::exchange(entry.messages, {})) {
      if (!seen.insert(build::gist_of(message)).second) continue;
      std::string text = "harness: " + printable(entry.label) + ":\n";
      for (const auto line :
           split(std::string_view(message).substr(0, message.size() - message.ends_with('\n')),
                 '\n')) {
        text += printable(line) + "\n";
      }
      print_to_stderr(text);
    }
  }
}

/// What every program gets, here or elsewhere.
ssh::RemoteJob shared_files(const CompareOptions& options) {
  ssh::RemoteJob shared{.input = read_standard_input(options)};
  std::set<std::string> names;
  for (const std::string& path : options.copied) {
    if (!names.insert(file_name(path)).second) {
      throw Error("two files of --ssh-copy are named " + quote(file_name(path)), "rename one");
    }
    shared.files.push_back({std::string(ssh::kWorkFolder), file_name(path), contents_of(path)});
  }
  return shared;
}

/// Throws Error for an option that no run would heed.
void check_options_apply(const CompareOptions& options, const std::vector<Entry>& entries) {
  const auto any_target = [&](auto test) {
    return std::ranges::any_of(entries, [&](const Entry& entry) {
      return entry.target != nullptr && test(*entry.target);
    });
  };
  if (const std::string option = board_only_option(options.board);
      !option.empty() && !any_target(is_bare_metal)) {
    throw Error(option + " is for firmware, and none is run",
                "drop it, or name a bare-metal --target");
  }
  if (options.vector_bits != 0 && !any_target(may_have_vector_length)) {
    throw Error("--vector-bits is for SVE and RISC-V's V, and no run has either",
                "drop it, or give --target aarch64 or riscv64");
  }
  std::set<std::pair<uint16_t, bool>> kinds;  // of the targets that share one model
  for (const Entry& entry : entries) {
    if (entry.target == nullptr || options.cpus.contains(entry.target->name)) continue;
    kinds.emplace(entry.target->elf_machine, entry.target->name.starts_with("cortex-m"));
  }
  if (const auto cpu = options.cpus.find("");
      cpu != options.cpus.end() && kinds.size() > 1 && cpu->second != "max") {
    throw Error("--cpu " + printable(cpu->second) + " cannot suit all of the targets",
                "name the one that it is for, as in --cpu aarch64=cortex-a72");
  }
  for (const auto& cpu : options.cpus) {
    const std::string& name = cpu.first;
    if (name.empty() || any_target([&](const Target& target) { return target.name == name; }))
      continue;
    throw Error("--cpu names " + name + ", and no run is for it",
                "name the target that the run's label has, or drop it");
  }
}

Result result_of(std::vector<Entry> entries, Words& origins) {
  Result result;
  for (Entry& entry : entries) {
    result.runs.push_back(std::move(entry.run));
    origins.push_back(entry.origin);
  }
  return result;
}

/// Those of `timed` on whose means a limit is too close to call.
std::vector<Entry*> unsettled(const CompareOptions& options, const std::vector<Entry>& entries,
                              std::vector<Entry*> timed) {
  if (options.gate.limits.empty() || options.repeats < 2) return {};
  Words origins;
  const Result result = result_of(entries, origins);
  std::set<const Entry*> wanted;
  try {
    const Comparison comparison = arrange(result, {origins, options.gate.baseline, true});
    for (const Check& check : apply_limits(comparison, options.gate.limits).checks) {
      for (const Side* side : {check.side, check.baseline_side}) {
        if (side == nullptr || !check.judgement.wants_repeats) continue;
        wanted.insert(&entries[static_cast<size_t>(side->run - result.runs.data())]);
      }
    }
  } catch (const Error&) {
    return {};  // --baseline names no run, which is said with the table
  }
  std::erase_if(timed, [&](const Entry* entry) { return !wanted.contains(entry); });
  return timed;
}

/// Times the entries, and then again with more repeats while that may settle a limit. Each round
/// starts afresh, so that the luck of an earlier one does not carry over.
void time_until_settled(CompareOptions& options, std::vector<Entry>& entries,
                        std::vector<Entry*> pending, const std::function<void(Entry&)>& time) {
  constexpr int kGrowth = 4;
  constexpr int kMostRepeats = 100;
  constexpr auto kLongestRound = std::chrono::minutes(2);
  while (!pending.empty()) {
    const auto start = std::chrono::steady_clock::now();
    StatusLine timing(options.progress, "timing", pending.size());
    for_each(pending, 1, timing, time);
    if (options.repeats > kMostRepeats / kGrowth ||
        (std::chrono::steady_clock::now() - start) * kGrowth > kLongestRound) {
      return;
    }
    pending = unsettled(options, entries, std::move(pending));
    options.repeats *= kGrowth;
  }
}

/// If it throws Interrupted, `entries` have what was measured until then.
void measure(CompareOptions options, const std::vector<Input>& inputs,
             std::vector<Entry>& entries) {
  const ssh::RemoteJob shared = shared_files(options);
  Workspace workspace;
  build::Builder builder(workspace);
  entries = plan_comparison(options, inputs, builder, workspace);
  check_options_apply(options, entries);
  choose_counting(options, entries);
  if (!options.destinations.empty() && has_unread_pipe(options)) refuse_pipe();
  LocalBench bench(options, shared.input, builder, workspace);

  std::vector<Entry*> pending;
  for (Entry& entry : entries) {
    if (!entry.is_done) pending.push_back(&entry);
  }
  StatusLine counting(options.progress, "building and counting", pending.size());
  for_each(pending, options.jobs > 0 ? static_cast<size_t>(options.jobs) : usable_cpus(), counting,
           [&](Entry& entry) {
             bench.prepare(entry);
             if (!entry.machine && !runs_on_this_cpu(options, entry)) entry.is_done = true;
           });

  std::erase_if(pending, [](const Entry* entry) { return entry->is_done; });
  bench.check_input();
  time_until_settled(options, entries, pending, [&](Entry& entry) {
    entry.machine ? measure_remotely(options, shared, workspace, entry) : bench.time(entry);
    entry.is_done = true;
  });
  bench.check_input();
}

/// Marks the entries that an interrupt has cut short, so that no limit can pass on them. False if
/// nothing was measured: then an older result is worth more than this one.
bool keep_what_is_measured(std::vector<Entry>& entries) {
  bool has_any = false;
  for (Entry& entry : entries) {
    const bool has_numbers = !entry.run.counters.empty() || !entry.run.regions.empty();
    has_any = has_any || (has_numbers && entry.origin.empty());
    if (entry.is_done) continue;
    if (has_numbers) {
      mark_incomplete(entry.run, "interrupted before all of it was measured");
    } else {
      fail(entry, Error("interrupted before it was measured", ""));
    }
  }
  return has_any;
}

void make_keep_folder(const std::string& folder) {
  std::error_code error;
  std::filesystem::create_directories(folder, error);
  if (!error && ::access(folder.c_str(), W_OK) == 0) return;
  const int number = error ? error.value() : errno;
  throw Error("cannot keep programs in " + quote(folder) + ": " + errno_text(number),
              "give --keep a folder that you can write to");
}

}  // namespace

int run_compare(const Arguments& arguments) {
  std::optional<CompareOptions> options = parse_compare_options(arguments);
  if (!options) return EXIT_SUCCESS;
  Words read = options->inputs;
  append(read, options->copied);
  if (!options->input.empty()) read.push_back(options->input);
  Output output(options->output, read);
  const std::vector<Input> inputs = read_inputs(*options);
  ResultParts parts;
  for (const Input& input : inputs) parts.merge(result_parts_of(input.runs));
  output.require(parts);
  if (!options->keep.empty()) make_keep_folder(options->keep);

  const auto is_result = [](const Input& input) { return input.kind == Input::Kind::Result; };
  std::vector<Entry> entries;
  std::exception_ptr interrupt;
  if (std::all_of(inputs.begin(), inputs.end(), is_result)) {
    for (const Input& input : inputs) add_saved_runs(input, entries);
  } else {
    try {
      measure(*options, inputs, entries);
    } catch (const Interrupted&) {
      if (!keep_what_is_measured(entries)) throw;
      interrupt = std::current_exception();
    }
    print_messages(entries);
  }
  Words origins;
  const Result result = result_of(std::move(entries), origins);
  const int status = write_comparison(output, result, origins, options->gate);
  if (interrupt) std::rethrow_exception(interrupt);
  return status;
}

}  // namespace harness::cli
