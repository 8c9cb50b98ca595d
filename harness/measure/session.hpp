#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "harness/measure/backends.hpp"
#include "harness/measure/measure.hpp"
#include "harness/measure/suite.hpp"

namespace harness::measure {

/// One call of measure() while it is under way: what all kinds of observation share.
class Session {
 public:
  Session(const Request& request, const Hooks& hooks, Backends backends);

  [[nodiscard]] const Request& request() const { return request_; }
  [[nodiscard]] const Job& job() const { return job_; }
  [[nodiscard]] const Hooks& hooks() const { return hooks_; }
  [[nodiscard]] Backends backends() const { return backends_; }

  /// choose_backend(), for the backend whose numbers the run will have. A Google Benchmark program
  /// gets its hooks here.
  Choice choose(Job& job);

  /// It is made on first use, since harness cannot be interrupted while it exists.
  Supervisor& supervisor();

  /// Runs the program once, and analyses what the backend observed. `index` is for Hooks::on_run.
  Execution run(Runner& runner, int index = 0);

  /// Adds what is the same for every backend: the label, the machine, the build and the input.
  Measured finish(Execution execution);

 private:
  void describe_inputs(Run& run) const;
  /// `programs` are those that the job's program started.
  void describe_framework(const std::vector<std::string>& programs, Run& run) const;

  std::optional<int64_t> input_bytes_;
  bool had_input_waiting_;
  const Request& request_;
  const Hooks& hooks_;
  Backends backends_;
  Job job_;
  bool is_exact_ = false;
  LibrarySearch libraries_;
  std::string_view framework_;
  std::optional<Suite> suite_;
  std::unique_ptr<Supervisor> supervisor_;
};

/// For Observe::Counts: the warm-ups and the repeats, merged into one run.
Measured measure_counts(Session& session);

/// For Observe::Calls and Observe::Samples.
Measured measure_profile(Session& session);

/// For Observe::Memory.
Measured measure_memory(Session& session);

/// For Observe::Size, which needs no backend.
Measured measure_size(const std::string& path);

}  // namespace harness::measure
