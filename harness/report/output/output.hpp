#pragma once

#include <exception>
#include <optional>
#include <string>
#include <vector>

#include "harness/base/output_file.hpp"
#include "harness/base/supervisor.hpp"
#include "harness/report/formats/format.hpp"

/// The one path by which every command writes its report and saves its result.
namespace harness {

struct OutputOptions {
  ResultParts parts;  ///< the most that a result of the command can hold
  /// As for `perf stat`: the report goes to standard error, and a file gets a "# started on" line.
  bool is_like_perf = false;

  const Format* format = nullptr;        ///< of --format; if null, the name of `path` decides
  std::optional<std::string> separator;  ///< -x
  bool json = false;                     ///< -j
  std::optional<std::string> path;
  bool append = false;
  std::optional<std::string> save_path;
  std::string label;
  std::optional<size_t> top;  ///< SIZE_MAX for --all
};

/// Throws Error if writing `path` would replace one of the `inputs`.
void refuse_input_as_output(const std::string& path, const std::vector<std::string>& inputs);

class Output {
 public:
  /// Chooses the format. Throws Error if that does not fit the command, or if a file cannot be
  /// written or is one of the `inputs`, so construct it before measuring.
  Output(OutputOptions options, const std::vector<std::string>& inputs);

  [[nodiscard]] const Format& format() const { return *format_; }
  [[nodiscard]] std::optional<size_t> top() const { return options_.top; }

  /// Throws Error unless the format fits. Call it as soon as more is known of the result.
  void require(const ResultParts& parts) const { check_fit(*format_, parts); }

  /// Throws Error if an `option` that the format has no use for `is_given`.
  void refuse_with_format(bool is_given, const std::string& option) const;

  /// Prints warnings at once that the user should not have to wait for.
  void announce(const std::vector<std::string>& warnings);

  /// For `stat -I`. A failure is thrown by write_runs(), since the run is worth finishing.
  void write_interval(Duration elapsed, const std::vector<Counter>& counters);

  /// Saves the result if --save was given. A failure is thrown by the write() that follows, since
  /// the report is still worth showing.
  void save(const Result& result);

  /// Writes the report, and logs on standard error what its reader could miss.
  void write(const Report& report);

  /// Saves a result of `stat` or `collect`, and writes its counters. If they cannot be written,
  /// they are printed on standard error.
  void write_runs(const Result& result);

 private:
  [[nodiscard]] RenderOptions render_options() const;
  void emit(const Report& report);
  void log(const Report& report) const;

  OutputOptions options_;
  const Format* format_;
  int stream_;  // where the report goes without -o
  std::optional<ReportFile> report_file_;
  std::optional<AtomicFile> result_file_;
  std::string first_line_;  // until the first write
  std::vector<std::string> announced_;
  std::optional<Duration> last_interval_;
  std::exception_ptr failure_;  // which is thrown after the report
};

}  // namespace harness
