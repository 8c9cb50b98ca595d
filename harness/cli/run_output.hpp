#pragma once

#include <unistd.h>

#include <exception>
#include <optional>
#include <string>
#include <vector>

#include "harness/base/output_file.hpp"
#include "harness/base/supervisor.hpp"
#include "harness/cli/formats.hpp"
#include "harness/report/stat_view.hpp"
#include "harness/report/table.hpp"

namespace harness::cli {

struct OutputOptions {
  int stream = STDERR_FILENO;            ///< where the report goes without -o
  std::optional<std::string> separator;  ///< -x
  bool json = false;
  std::string format;  ///< as it was asked for; else the name of `report_path` decides
  std::optional<std::string> report_path;
  bool append = false;
  std::optional<std::string> save_path;
  std::string label;
};

/// The options that fill in `output`.
std::vector<Option> output_options(OutputOptions& output, const Formats& formats);

/// Where and in which format runs are reported. Making it checks that its files can be written.
class RunOutput {
 public:
  /// `input` is the file being measured or read, which no output may replace.
  RunOutput(OutputOptions options, const std::string& input);

  /// Says at once, on standard error, what the user should not have to wait for.
  void announce(const std::vector<std::string>& warnings);

  void write_interval(Duration elapsed, const std::vector<Counter>& counters);

  /// Writes the report and saves the result. If one fails, the other is still done.
  void finish(const Result& result);

 private:
  [[nodiscard]] bool for_machines() const { return options_.separator || options_.json; }
  [[nodiscard]] std::string render(const StatView& view) const;
  std::string render_for_machines(const Run& run, const StatView& view);
  void tabulate(const Result& result);
  void report(const Run& run);
  void write(const std::string& text);

  OutputOptions options_;
  std::string format_ = "text";
  Painter painter_;
  std::optional<ReportFile> report_file_;
  std::optional<AtomicFile> result_file_;
  std::string preamble_;
  std::vector<std::string> announced_;
  std::optional<Duration> last_interval_;
  std::exception_ptr interval_failure_;
};

}  // namespace harness::cli
