#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "harness/base/error.hpp"
#include "harness/base/output_file.hpp"
#include "harness/measure/collect/console.hpp"
#include "harness/measure/collect/log_source.hpp"
#include "harness/result/wire/filter.hpp"
#include "harness/result/wire/hex.hpp"
#include "harness/result/wire/reader.hpp"

namespace harness::measure {

struct CaptureOptions {
  static constexpr uint64_t kAllReports = UINT64_MAX;

  std::optional<uint64_t> reports;  ///< absent for what suits the source
  std::optional<Duration> timeout;
  bool show_log = false;
  bool wants_calls = false;  ///< so other reports are not enough
  std::optional<std::string> log_path;
};

/// Reads a log until it has the reports that were asked for (docs/reference/collect.md, "When it
/// stops").
class Capture {
 public:
  /// Checks that the log can be saved.
  explicit Capture(CaptureOptions options);
  Capture(const Capture&) = delete;
  Capture& operator=(const Capture&) = delete;
  ~Capture() = default;

  /// Throws Error if no usable record arrives.
  std::vector<Run> read(LogSource& source);

  /// The reports of instrumented programs, which are no part of those runs.
  [[nodiscard]] const std::vector<CallRun>& calls() const { return reader_.calls(); }

  /// What went wrong without costing what had arrived; to be thrown once that is written.
  [[nodiscard]] const std::optional<Error>& failure() const { return failure_; }

 private:
  enum class Stop { Enough, Ended, TimedOut, Interrupted, Full };

  Stop wait(LogSource& source);
  void take(std::string_view bytes);
  void count(const WireReport& report);
  /// Labels the runs, and says what the log holds that they do not show.
  void finish_region_runs(const LogSource& source, std::vector<Run>& runs) const;
  [[nodiscard]] bool has_enough() const { return counted_ >= wanted_; }
  [[nodiscard]] Error nothing_found(const LogSource& source, Stop stop) const;
  [[nodiscard]] std::optional<Error> shortfall(const LogSource& source, Stop stop) const;
  static std::string describe(const LogSource& source, Stop stop);

  CaptureOptions options_;
  std::optional<ReportFile> log_file_;
  HexDecoder hex_;
  WireFilter filter_;
  WireReader reader_;
  Console console_;

  LogSource::Kind kind_ = LogSource::Kind::File;
  uint64_t wanted_ = 1;
  uint64_t whole_ = 0;
  uint64_t counted_ = 0;  // whole reports that count towards `wanted_`
  bool lingers_ = false;  // more that belongs to them may be on its way
  bool is_reading_ = false;
  bool has_told_of_damage_ = false;
  uint64_t bytes_ = 0;
  std::string head_;  // the first bytes, to say what they are if they are no log
  std::optional<Error> failure_;
};

}  // namespace harness::measure
