#pragma once

#include <span>
#include <string>
#include <string_view>

#include "backends/runner/region_channel.hpp"
#include "harness/core/suite.h"

namespace harness {

/// harness's side of the memory that it shares with its hooks in a Google Benchmark program.
class SuiteTable {
 public:
  SuiteTable();
  SuiteTable(const SuiteTable&) = delete;
  SuiteTable& operator=(const SuiteTable&) = delete;
  ~SuiteTable();

  [[nodiscard]] const std::string& path() const { return file_.path(); }
  [[nodiscard]] HarnessSuite& suite() const { return *suite_; }

  /// Empties the table for a run, and enters the iterations.
  void reset(const Iterations& iterations);

  /// Those that have been entered or reached. The program could have written anything there.
  [[nodiscard]] std::span<const HarnessBenchmark> benchmarks() const;
  [[nodiscard]] std::string_view name_of(const HarnessBenchmark& benchmark) const;

 private:
  RegionChannel file_;
  HarnessSuite* suite_;
};

}  // namespace harness
