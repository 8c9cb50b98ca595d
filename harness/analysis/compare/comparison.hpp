#pragma once

#include <optional>
#include <string>
#include <vector>

#include "harness/analysis/compare/comparable.hpp"
#include "harness/analysis/compare/quantities.hpp"
#include "harness/result/result.hpp"

namespace harness {

/// One run in a comparison.
struct Side {
  const Run* run = nullptr;
  std::string name;    ///< its label, made unique
  std::string origin;  ///< the file that it was read from, if any
  std::vector<Scope> scopes;

  std::optional<size_t> baseline;  ///< the side that it is compared with
  bool is_baseline = false;
  bool is_reference = false;  ///< a saved baseline, of runs from elsewhere
  std::vector<std::string>
      missing_from;  ///< the origins that lack a run to pair with this baseline
};

struct Comparison {
  std::vector<Side> sides;  ///< in the order in which they are shown
  bool is_paired = false;   ///< by label, with a baseline for each
  bool is_baseline_named = false;
};

struct Arrangement {
  /// For each run, the file that it was read from or "". If empty, a label that comes again starts
  /// another origin.
  std::vector<std::string> origins;
  std::string baseline;   ///< a label, a number from 1 or an origin; empty for the first
  bool is_gated = false;  ///< then the runs of a saved baseline are paired even if no label matches
  bool has_functions = true;  ///< whether the functions of a profile are scopes
};

/// Chooses each run's baseline. The comparison refers to `result`, which has runs. Throws Error if
/// the baseline that is named is not there, or not one.
Comparison arrange(const Result& result, const Arrangement& arrangement);

/// Its file or revision, or "now" for a run that was just made.
std::string origin_name(const Side& side);

/// Whether it gave no numbers at all: its build or its run failed.
bool has_failed(const Side& side);

}  // namespace harness
