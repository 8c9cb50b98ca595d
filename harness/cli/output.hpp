#pragma once

#include <unistd.h>

#include <exception>
#include <optional>
#include <string>
#include <vector>

#include "harness/base/output_file.hpp"
#include "harness/base/supervisor.hpp"
#include "harness/cli/syntax.hpp"
#include "harness/report/formats/format.hpp"

/// The one path by which every command writes its report and saves its result.
namespace harness::cli {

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

/// The output options of `stat` and `collect`, which include perf's.
std::vector<Option> counter_output_options(OutputOptions& output);

/// Those of the commands that show lists. One that `measures` also has --save and --label.
std::vector<Option> list_output_options(OutputOptions& output, bool measures);

/// Those of `compare`.
std::vector<Option> comparison_output_options(OutputOptions& output, GateOptions& gate);

Option baseline_option(std::string& baseline);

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

/// Saves the result, judges its limits and writes the comparison. Returns the exit status.
/// `origins` has the file that each run was read from, or "" for one that was just measured.
int write_comparison(Output& output, const Result& result, const std::vector<std::string>& origins,
                     const GateOptions& gate);

/// 0 if the limits held, 1 if one broke, and 2 if they cannot be judged.
int exit_status_of(const Verdict& verdict);

}  // namespace harness::cli
