#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

/// The two syntaxes of perf stat's output for scripts. Text that is not perf's is passed over,
/// since the program writes to the same stream. What is perf's and cannot be read is an Error.
namespace harness {

/// One counter as perf printed it.
struct PerfLine {
  size_t number = 0;  ///< of the line, from 1
  std::string event;
  std::optional<double> value;  ///< in `unit`
  bool supported = true;
  std::string unit;
  std::optional<double> error_percent;  ///< with -r: the standard error of the mean
  double percent_running = 100;
  std::string source;        ///< the field that `harness stat` adds
  std::string header;        ///< the RunHeader that its -j adds
  std::string native_event;  ///< from the header, as is the note
  std::string note;
};

std::vector<PerfLine> read_perf_csv(std::string_view text, const std::string& path);
std::vector<PerfLine> read_perf_json(std::string_view text, const std::string& path);

/// Throws Error for what is wrong with a line.
[[noreturn]] void reject_perf_line(const std::string& path, size_t number,
                                   const std::string& problem,
                                   const std::string& remedy = "use the file as perf wrote it");

/// Throws Error for a line that holds a part of a count: `is_interval`, or else that of one CPU,
/// thread or control group.
[[noreturn]] void reject_perf_part(const std::string& path, size_t number, bool is_interval);

}  // namespace harness
