#pragma once

#include <optional>

#include "backends/exact/result_builder.hpp"
#include "backends/runner/runner.hpp"

namespace harness::exact {

/// Reports an engine's counts while it runs, if there are intervals to report.
class IntervalReporter {
 public:
  IntervalReporter(const ResultBuilder& builder, std::optional<Intervals> intervals)
      : builder_(builder), intervals_(std::move(intervals)) {}

  void connect(const std::function<trace::Totals()>& totals_so_far, Watch& watch);
  void finish(const Observations& observed, const ExitStatus& exit);

 private:
  void report(Duration elapsed, const trace::Totals& totals, bool has_losses);

  const ResultBuilder& builder_;
  std::optional<Intervals> intervals_;
  trace::Counts reported_;
};

}  // namespace harness::exact
