#pragma once

#include <optional>

#include "backends/runner/suite_table.hpp"
#include "harness/binary/elf_file.hpp"
#include "harness/measure/copies.hpp"
#include "harness/measure/counted_report.hpp"

namespace harness::measure {

/// Splits the runs of a Google Benchmark program into a region for each benchmark.
class Suite {
 public:
  /// Changes the job so that it runs the library with hooks. If that cannot be done, it leaves the
  /// job as it is, and each run gets a warning; or it throws Error, if the iterations are to be
  /// fixed.
  Suite(Job& job, const Backend& backend);

  void before_run();

  /// Has the execution name the user's own files, and not their copies.
  void restore_paths(Execution& execution) const;

  /// Gives the benchmarks' regions their iterations, and withholds those that went wrong.
  void describe(Run& run) const;

 private:
  void add_hooks(Job& job);
  void add_hooks_to(const std::string& path, const ElfFile& file, Job& job);
  void describe_benchmarks(Run& run) const;

  Workspace workspace_;
  Copies copies_;
  CountedReport counted_;
  SuiteTable table_;
  Iterations iterations_;
  std::optional<Error> obstacle_;
};

}  // namespace harness::measure
