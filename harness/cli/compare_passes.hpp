#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "harness/cli/compare_plan.hpp"

/// An entry is measured in passes, each one `harness stat`, here or on another machine.
namespace harness::cli {

enum class Pass {
  First,    ///< once, with the output taken down: exact wherever that is possible
  Timed,    ///< again and again on the real CPU
  Regions,  ///< the same for the build with the runtime, whose totals would include its cost
};

/// The passes that follow the first, if the real CPU can run the program.
std::vector<Pass> timed_passes(const CompareOptions& options, const Entry& entry);

/// The options of `harness stat` for a pass. `backend` is that of the first.
Words stat_options(const CompareOptions& options, const Entry& entry, Pass pass, Backend backend);

/// The command and options that find the stack and heap of an entry that has been counted.
Words memory_command(const CompareOptions& options, Entry entry);

/// Adds what that found to the entry's run.
void adopt_memory(const Run& measured, Run& run);

/// The run that `harness stat` saved. Throws its Error if it saved none.
Run read_pass(const Outcome& outcome, std::string_view saved);

/// Adds a timed pass to the first. If `has_pmu`, what it measured takes the name of what was
/// modelled, which stays under kModelledPrefix. Exact counts keep theirs.
void merge_pass(Run& run, Run timed, Pass pass, bool has_pmu, const Facts& memory_output = {});

/// Whether the first pass went well enough for the program to be timed.
inline bool is_worth_timing(const CompareOptions& options, const Run& run) {
  return (run.complete || options.gate.allows_incomplete) && run.signal == 0;
}

/// Makes `run` the entry's own, with nothing of the temporary folder in it.
void adopt_run(const CompareOptions& options, Run run, const Outcome& outcome, Entry& entry);

}  // namespace harness::cli
