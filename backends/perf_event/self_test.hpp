#pragma once

#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "backends/perf_event/definition.hpp"
#include "backends/perf_event/request.hpp"

namespace harness::perf_event {

/// Runs events on this process, to learn what opening them does not tell.
class SelfTest {
 public:
  explicit SelfTest(Sysfs& sysfs) : sysfs_(sysfs) {}

  /// Why `instructions` cannot be trusted; nothing if a known loop was counted right on every
  /// core type that this process can reach.
  std::optional<Obstacle> prove_instructions();

  /// Evidence that this part of a core PMU's event would open and count nothing.
  std::optional<Obstacle> find_dead(const Part& part);

  enum class Fit { Runs, Refused, NeverRuns };
  /// Whether the events can be counted as one group on a core type.
  Fit try_group(const std::vector<OpenRequest>& members, const Pmu* core);

 private:
  struct Verdict {
    enum class State { Counts, Dead, Refused, Untried };
    State state = State::Untried;
    Obstacle obstacle;
  };

  const Verdict& verdict(const Pmu* core, const std::string& event);
  Verdict count_loop(const Pmu* core, const std::string& event);

  Sysfs& sysfs_;
  std::map<std::pair<const Pmu*, std::string>, Verdict> verdicts_;
};

}  // namespace harness::perf_event
