#pragma once

#include "harness/analysis/profile/executed.hpp"
#include "harness/analysis/profile/function_index.hpp"
#include "harness/analysis/profile/source_files.hpp"

namespace harness::profile {

/// A profile in the making.
struct Draft {
  explicit Draft(Run& run) : functions(run.functions) {}

  std::vector<Function>& functions;
  Profile profile;
  FunctionIndex index{functions, profile};
  SourceFiles files{profile.files};
  std::map<uint32_t, uint32_t> module_indices;  ///< in the profile, of a recording's module numbers
};

/// Shares what ran of a module among its functions' code ranges, lines and inlined functions, and
/// among the lines of its files. `are_counts` says that the costs are how often each one ran.
void add_line_costs(uint32_t module, const Executed& executed, bool are_counts, Draft& draft);

/// Gives each function the file and line of its first instruction.
void locate_functions(Draft& draft);

}  // namespace harness::profile
