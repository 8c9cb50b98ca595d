#pragma once

#include <optional>
#include <string>
#include <vector>

#include "harness/analysis/history/step_gate.hpp"

namespace harness {

/// How a value relates to an earlier one.
struct Movement {
  enum class Kind {
    First,
    Same,
    Changed,
    Unclear,  ///< noise may explain the difference, or a value is only a bound
    Unlike,   ///< the two may not be compared
  };
  Kind kind = Kind::First;
  std::optional<double> ratio;  ///< for Same, and for Changed unless the earlier value is 0
  std::string reason;           ///< for Unclear and Unlike
};

/// One quantity of one scope of one series, at each step that has a value for it.
struct Trend {
  struct Point {
    size_t step = 0;
    Quantity quantity;
    Movement movement;  ///< from the point before
  };
  size_t series = 0;
  Scope scope;           ///< without its quantities
  Per per = Per::Total;  ///< what the values are divided by
  std::vector<Point> points;
  Movement overall;  ///< from the first point to the last
};

struct History {
  Sequence sequence;
  std::vector<Trend> trends;
  std::vector<std::string> unmatched;  ///< the quantities that were asked for, and that none has
  bool allows_incomplete = false;
  std::optional<StepGate> gate;  ///< if there are limits
};

/// Why the run gives a history no values; empty if it gives them.
std::string gap_of(const History& history, const Run& run);

/// Follows what the `tracked` and the gate's limits cover, or with no `tracked` the main cost too.
/// It refers to both lists, and to the runs of the sequence.
History history_of(Sequence sequence, const std::vector<Limit>& tracked, const GateOptions& gate);

}  // namespace harness
