#pragma once

#include <string>
#include <vector>

#include "harness/result/result.hpp"

namespace harness {

/// The runs of one commit, or of one file if they record none.
struct HistoryStep {
  std::string name;  ///< of its revision, its commit or its file; no two are the same
  Facts commit;
  std::vector<const Run*> runs;  ///< for each series; null if the step has none of that
};

/// Runs in steps, and in series that go through those: one for each target and variant.
struct Sequence {
  std::vector<HistoryStep> steps;
  std::vector<std::string> series;
  bool is_by_date = false;  ///< else the steps are in the order given
  std::string undated;      ///< a step with no commit, if others have one
};

/// `origins` has each run's file or revision. If `may_sort`, and every step has a commit, steps are
/// put in the order of their dates, with no commit before its parent. It refers to `result`.
Sequence sequence_of(const Result& result, const std::vector<std::string>& origins, bool may_sort);

}  // namespace harness
