#pragma once

#include <string>
#include <string_view>

#include "backends/runner/runner.hpp"
#include "harness/base/file.hpp"
#include "harness/base/process.hpp"
#include "harness/binary/libraries.hpp"

namespace harness {

/// Whether the region runtime is in a program.
enum class Runtime {
  Absent,
  Possible,  ///< in code that it loads or starts as it runs
  Present,
};
Runtime look_for_runtime(const std::string& program, const LibrarySearch& search);

/// A file with no name, to which the runtime in a measured program appends the wire format.
class RegionChannel {
 public:
  RegionChannel();

  /// Always of the same length, so that it does not move a count from one run to the next.
  [[nodiscard]] const std::string& path() const { return path_; }

  [[nodiscard]] int descriptor() const { return file_.get(); }

  /// Tells the runtime where the channel is, and whether an exact engine does the counting.
  void announce(Environment& environment, bool exact) const;

  [[nodiscard]] std::string contents() const;

 private:
  Descriptor file_;
  std::string path_;
};

/// Adds the regions that a program's own probe wrote to `log`, with just the events that the job
/// names, if it names any. If there are none, the events are unavailable, with `remedy`.
void add_probe_report(std::string_view log, const Job& job, const std::string& remedy, Run& run);

}  // namespace harness
