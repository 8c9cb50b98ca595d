#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "harness/base/output_file.hpp"
#include "harness/cli/formats.hpp"
#include "harness/report/table.hpp"
#include "harness/result/result.hpp"

namespace harness::cli {

struct ReportOptions {
  Formats formats = table_formats();
  std::string format;  ///< as it was asked for; else the name of `path` decides
  std::optional<std::string> path;
  std::optional<std::string> save_path;
  std::string label;
  std::optional<size_t> top;  ///< SIZE_MAX for --all
};

/// The rows of each list of a profile, or of memory.
inline size_t most_rows(const ReportOptions& options) { return options.top.value_or(10); }

/// --format, -o, --top and --all; and, for a command that measures, --save and --label.
std::vector<Option> report_options(ReportOptions& options, bool measures);

/// Where a report and its result go. Making it checks that its files can be written, and are none
/// of the inputs.
class ReportOutput {
 public:
  ReportOutput(const ReportOptions& options, const std::vector<std::string>& inputs);

  [[nodiscard]] const std::string& format() const { return format_; }
  [[nodiscard]] Painter painter() const;

  /// Writes the report and saves the result. If one fails, the other is still done.
  void finish(const Result& result, const std::string& report) const;
  void finish(const Result& result, const std::function<std::string()>& make_report) const;

  void write(const std::string& report) const;

  /// Says them on standard error, if the format has no room for them.
  void log_warnings(const Result& result) const;

 private:
  std::string format_;
  int stream_;
  std::optional<AtomicFile> report_file_;
  std::optional<AtomicFile> result_file_;
};

}  // namespace harness::cli
