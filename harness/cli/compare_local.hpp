#pragma once

#include <string>

#include "harness/cli/compare_plan.hpp"

namespace harness::cli {

/// Makes the entries' programs, and measures those that run on this machine. Each method throws
/// Error for the failure of its entry.
class LocalBench {
 public:
  LocalBench(const CompareOptions& options, std::string_view input, build::Builder& builder,
             Workspace& workspace);

  /// Builds or copies the program, and counts it if that is exact. Threads may share the bench.
  void prepare(Entry& entry);

  /// The runs on the real CPU, which need the machine to themselves.
  void time(Entry& entry);

  /// Throws Error if a program has read its input, while the real one waits in our pipe.
  void check_input() const;

 private:
  void build_program(Entry& entry);
  void copy_program(Entry& entry) const;
  [[nodiscard]] Backend first_backend(const Entry& entry) const;
  /// Replaces the run if a newer CPU has the instruction that stopped it.
  void retry_on_newer_cpus(Entry& entry, Backend backend, Run& run, Outcome& outcome);
  void measure_first(Entry& entry, Backend backend);
  void measure_size(Entry& entry);
  void measure_memory(Entry& entry);
  Run stat(const Entry& entry, const std::string& folder, Words options, Outcome& outcome,
           int runs = 1);

  /// `words` are a command of harness and its options, which start the program `runs` times.
  Run run_pass(const Entry& entry, const std::string& folder, const Words& words, Outcome& outcome,
               int runs = 1);

  const CompareOptions& options_;
  build::Builder& builder_;
  Workspace& workspace_;
  std::string input_path_;
  Descriptor input_watch_;
  std::optional<bool> has_pmu_;
};

/// Whether the entry has runs for LocalBench::time.
bool runs_on_this_cpu(const CompareOptions& options, const Entry& entry);

}  // namespace harness::cli
