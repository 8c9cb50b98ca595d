#pragma once

#include <optional>

#include "backends/exact/accountant.hpp"
#include "backends/runner/runner.hpp"

namespace harness::exact {

/// Reports an engine's counts while it runs, if there are intervals to report.
class IntervalReporter {
 public:
  IntervalReporter(const Accountant& accountant, std::optional<Intervals> intervals)
      : accountant_(accountant), intervals_(std::move(intervals)) {}

  void connect(const std::function<trace::Totals()>& totals_so_far, Watch& watch);
  void finish(const Account& account, const Ending& ending);

 private:
  void report(Duration elapsed, const trace::Totals& totals, bool has_losses);

  const Accountant& accountant_;
  std::optional<Intervals> intervals_;
  trace::Counts reported_;
};

}  // namespace harness::exact
