#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "harness/base/supervisor.hpp"
#include "harness/result/event_list.hpp"
#include "harness/result/execution.hpp"

namespace harness {

/// What to measure.
struct Job {
  std::string path;                    ///< the file to run; may be empty if `pids` is not
  std::vector<std::string> arguments;  ///< with argv[0]
  Environment environment;
  /// Count these running processes instead. A program, if there is one, only sets the duration.
  std::vector<pid_t> pids;
  std::vector<Event> events;
  bool default_events = false;  ///< the user named none, so a backend may add its own
  std::vector<int> cpus;        ///< pin the program to these
  std::optional<Duration> timeout;
};

/// The launch of the job's program on the real CPU.
Launch native_launch(const Job& job);

/// Receives counts while a program runs: every `period`, and once more at its end.
struct Intervals {
  Duration period{};
  /// `counters` has one entry for each event of the job, with the count since the last call.
  std::function<void(Duration elapsed, const std::vector<Counter>& counters)> report;
};

/// The seam of a backend that launches a program. It is made for one job, and making it throws
/// Error for whatever can be known to be wrong before the program runs.
class Runner {
 public:
  Runner() = default;
  Runner(const Runner&) = delete;
  Runner& operator=(const Runner&) = delete;
  Runner(Runner&&) = delete;
  Runner& operator=(Runner&&) = delete;
  virtual ~Runner() = default;

  /// What is known without running: the backend, the engine, and the counters of just those
  /// events that cannot be measured.
  [[nodiscard]] virtual Run preflight() const = 0;

  /// Runs the job once. May be called again.
  virtual Execution measure(Supervisor& supervisor, const std::optional<Intervals>& intervals) = 0;
};

/// Records the exit status, and marks a run that was cut short or outlived by its children.
void record_ending(const ExitStatus& ending, Run& run);

/// One line of `harness doctor`.
struct Finding {
  enum class State { Works, Limited, Missing };
  std::string topic;
  State state = State::Works;
  std::string detail;  ///< what was seen
  std::string remedy;  ///< the command that mends it, or what to use instead
};

/// One line of `harness list`.
struct EventInfo {
  std::string name;
  std::string kind;  ///< "hardware", "software", "cache", "exact" or a PMU's name
  std::string description;
  bool available = false;  ///< whether the backend can count it on this machine
};

}  // namespace harness
