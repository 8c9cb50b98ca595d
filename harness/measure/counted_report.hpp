#pragma once

#include <memory>
#include <string>
#include <vector>

#include "backends/runner/region_channel.hpp"

namespace harness::measure {

/// What `harness::counted` has put into Google Benchmark's own report.
class CountedReport {
 public:
  /// If one of the program's `files` has `counted`, has the library write that report to a file.
  CountedReport(const std::vector<std::string>& files, Job& job);

  /// Gives each benchmark's region the events that only `counted` has read. With `adds_regions`,
  /// for a suite that has no hooks, each benchmark of the report becomes a region.
  void add_to(Run& run, bool adds_regions) const;

 private:
  std::unique_ptr<RegionChannel> file_;
  std::string path_;  // empty if there is no report to read
};

}  // namespace harness::measure
