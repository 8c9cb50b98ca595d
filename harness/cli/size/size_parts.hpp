#pragma once

#include <optional>
#include <string>

#include "harness/analysis/gate.hpp"
#include "harness/base/output_file.hpp"
#include "harness/cli/size/size_options.hpp"
#include "harness/model/result.hpp"
#include "harness/report/table.hpp"

/// The parts of `harness size`, each in the file that its comment names.
namespace harness::cli {

/// size_output.cpp. Where and how a report goes. Making it checks the limits' syntax, and that its
/// files can be written and are none of the inputs.
class SizeOutput {
 public:
  using Format = CompareOutputOptions::Format;
  explicit SizeOutput(const SizeOptions& options);

  [[nodiscard]] Format format() const { return format_; }
  [[nodiscard]] Painter painter() const;
  [[nodiscard]] size_t width() const;

  /// Saves the result if that was asked for, judges the limits (of two runs, the first is the
  /// baseline), writes `report` and the verdict, and returns the exit status.
  int finish(const Result& result, const std::string& report) const;

  /// The same with a verdict that is already reached; null if there are no limits.
  int finish(const Result& result, const std::string& report, const Verdict* verdict) const;

 private:
  const SizeOptions& options_;
  Format format_;
  std::optional<AtomicFile> report_file_;
  std::optional<AtomicFile> result_file_;
};

/// size_map.cpp. The inventory of `file` with what `map` adds. If `file` is empty, of the map alone.
SizeDetail inventory_with_map(const std::string& file, const std::string& map,
                              const SizeOptions& options);

/// size_map.cpp. Whether an operand is a linker map.
bool is_map_file(const std::string& path);

/// size_map.cpp. The report that answers `options.why`, from `map` and its inventory.
std::string explain_why(const SizeDetail& detail, const std::string& map,
                        const SizeOptions& options, const SizeOutput& output);

/// size_diff.cpp. All of the command for two files; returns the exit status.
int run_size_diff(const SizeOptions& options, const SizeOutput& output);

}  // namespace harness::cli
