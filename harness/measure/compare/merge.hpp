#pragma once

#include <functional>
#include <string>
#include <vector>

#include "harness/measure/compare/passes.hpp"

/// The rules that make one run of an entry's passes.
namespace harness::measure {

/// What came back from one pass.
struct PassResult {
  Run run;
  std::string messages;  ///< the program's standard error
};

/// Drops kClockEvent where Run::times has it, and names it `time` in each region.
void name_clocks(Run& run);

/// Makes the first pass the entry's run, with no path of the temporary folder in it.
void adopt_first_pass(const CompareRequest& compare, PassResult first, Entry& entry);

/// Adds the stack and heap of a memory pass. Throws Error if that pass did other work than `run`.
void merge_memory(const Run& measured, Run& run);

/// Adds a timed pass to the first. If `has_pmu`, a measured counter takes the name of the modelled
/// one, which stays under kModelledPrefix. Exact counts keep their names.
void merge_timed_pass(Run& run, Run timed, Pass pass, bool has_pmu,
                      const Facts& memory_output = {});

/// Gets each pass from `run_timed` and merges it into the entry's run. A pass that throws Error
/// only adds a warning. False if it stopped because the run was not worth timing.
bool add_timed_passes(const CompareRequest& compare, const std::vector<Pass>& passes,
                      const std::function<Run(Pass)>& run_timed, bool has_pmu, Entry& entry);

}  // namespace harness::measure
