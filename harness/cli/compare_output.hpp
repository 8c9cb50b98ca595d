#pragma once

#include <optional>
#include <string>
#include <vector>

#include "harness/analysis/compare/limit.hpp"
#include "harness/base/output_file.hpp"
#include "harness/cli/syntax.hpp"
#include "harness/result/result.hpp"

namespace harness::cli {

struct CompareOutputOptions {
  std::string format;  ///< as it was asked for; else the name of `path` decides
  std::optional<std::string> path;
  std::optional<std::string> save_path;
  std::string baseline;  ///< a label, a number from 1, or a file that was read
  std::vector<Limit> limits;
  bool allows_incomplete = false;
};

/// --format, -o, --save, --baseline and --limit.
std::vector<Option> compare_output_options(CompareOutputOptions& options);

/// Where and how a comparison is shown and judged. Making it checks that its files can be written.
class CompareOutput {
 public:
  /// `inputs` are the files being read, which the output may not replace.
  CompareOutput(CompareOutputOptions options, const std::vector<std::string>& inputs);

  /// Saves the result, writes the comparison and returns the exit status: 0, 1 if a limit broke, 2
  /// if a run failed or a limit cannot be judged. `origins` has for each run the file that it was
  /// read from, or "" if it was measured now. Labels may repeat: the runs of two origins are paired
  /// by them.
  int finish(const Result& result, const std::vector<std::string>& origins);

 private:
  CompareOutputOptions options_;
  std::string format_;
  std::optional<AtomicFile> file_;
  std::optional<AtomicFile> result_file_;
};

}  // namespace harness::cli
