#pragma once

#include <string>

#include "harness/analysis/compare/gate.hpp"
#include "harness/cli/size/size_options.hpp"
#include "harness/report/size/size_view.hpp"
#include "harness/result/result.hpp"

/// The parts of `harness size`, each in the file that its comment names.
namespace harness::cli {

/// size_output.cpp. A report's output, with the verdict on its limits.
class SizeOutput {
 public:
  explicit SizeOutput(const SizeOptions& options);

  [[nodiscard]] bool is_sheet() const { return output_.format() == "csv"; }

  /// As text or Markdown. Text may be `least_width` wide, even if the page is narrower.
  [[nodiscard]] std::string render(SizeView view, size_t least_width = 0) const;

  /// Saves the result if that was asked for, judges the limits, writes `report` and the verdict,
  /// and returns the exit status.
  [[nodiscard]] int finish(const Result& result, const std::string& report) const;

  /// The same with a verdict that is already reached; null if there are no limits.
  [[nodiscard]] int finish(const Result& result, const std::string& report,
                           const Verdict* verdict) const;

 private:
  const SizeOptions& options_;
  ReportOutput output_;
};

/// size_map.cpp. The inventory of `file` with what `map` adds. If `file` is empty, of the map
/// alone.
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
