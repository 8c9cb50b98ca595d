#pragma once

#include <map>
#include <string>
#include <vector>

#include "harness/analysis/compare/comparison.hpp"
#include "harness/analysis/compare/limit.hpp"

namespace harness {

/// What the user asks of a comparison.
struct GateOptions {
  std::string baseline;  ///< a label, a number from 1, or a file that was read
  std::vector<Limit> limits;
  bool allows_incomplete = false;
};

/// One limit applied to one quantity of one scope of one run.
struct Check {
  const Limit* limit = nullptr;
  const Side* side = nullptr;
  const Scope* scope = nullptr;        ///< the baseline's, if the run has lost it
  const Quantity* baseline = nullptr;  ///< either may be null, but not both
  const Quantity* quantity = nullptr;
  Judgement judgement;
  const Side* baseline_side = nullptr;
  const Scope* baseline_scope = nullptr;
  Per per = Per::Total;  ///< what both quantities were divided by
};

struct Verdict {
  std::vector<Check> checks;
  std::map<Ruling, size_t> unlisted;   ///< the numbers of further checks, which a history made
  std::vector<std::string> obstacles;  ///< what else keeps the gate from judging
  std::vector<std::string> warnings;
  std::vector<std::string> spared;  ///< saved baselines that a limit with no sign did not judge

  /// Undecided if anything is, else Broke if anything did, else Undecided for noise, else Held.
  Ruling ruling = Ruling::Held;
};

/// Whether --allow-incomplete applies to the run, which needs an exit status of 0.
inline bool may_be_excused(const Run& run) { return !run.complete && run.exit_status == 0; }

/// Whether every run gave numbers and is complete, or else is excused by --allow-incomplete.
bool are_all_complete(const Comparison& comparison, bool allows_incomplete);

/// The verdict refers to the first two arguments.
Verdict apply_limits(const Comparison& comparison, const std::vector<Limit>& limits,
                     bool allows_incomplete = false);

}  // namespace harness
