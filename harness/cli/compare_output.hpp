#pragma once

#include <optional>
#include <string>
#include <vector>

#include "harness/analysis/limit.hpp"
#include "harness/base/output_file.hpp"
#include "harness/cli/arguments.hpp"
#include "harness/model/result.hpp"
#include "harness/report/figures.hpp"

namespace harness::cli {

struct CompareOutputOptions {
  enum class Format { Text, Markdown, Csv };
  std::optional<Format> format;  ///< without one, the name of `path` decides
  std::optional<std::string> path;
  std::string baseline;  ///< a label, a number from 1, or a file that was read
  std::vector<std::string> limits;
};

/// --format, -o, --baseline and --limit.
std::vector<Option> compare_output_options(CompareOutputOptions& options);

CompareOutputOptions::Format format_of(const CompareOutputOptions& options);

/// Throws Error for bad syntax.
std::vector<Limit> limits_of(const CompareOutputOptions& options);

Alphabet locale_alphabet();

/// COLUMNS, or the terminal's, or what a log or a file is read in.
size_t page_width(bool is_standard_output);

/// Where and how a comparison is shown and judged. Making it checks the limits' syntax and that the
/// file can be written.
class CompareOutput {
 public:
  /// `inputs` are the files being read, which the output may not replace.
  CompareOutput(CompareOutputOptions options, const std::vector<std::string>& inputs);

  /// Writes the comparison and returns the exit status: 0, 1 if a limit broke, 2 if a run failed or
  /// a limit cannot be judged. `origins` has for each run the file that it was read from, or "" if
  /// it was measured now. Labels may repeat: the runs of two origins are paired by them.
  int finish(const Result& result, const std::vector<std::string>& origins = {});

 private:
  CompareOutputOptions options_;
  std::optional<AtomicFile> file_;
};

}  // namespace harness::cli
