#pragma once

#include <optional>
#include <string>
#include <vector>

#include "harness/cli/report_output.hpp"

/// What `profile` and `report` share: the choice of what to show of a result, and every format.
namespace harness::cli {

struct ShowOptions {
  ReportOptions output{.formats = all_formats()};
  std::string sort;
  std::optional<size_t> thread;  ///< from 1
  std::vector<std::string> functions;
  std::vector<std::string> sources;  ///< functions or files to annotate
  std::vector<std::string> disassemblies;
  std::vector<std::string> folders;
  bool with_source = true;
  std::string baseline;
};

/// With report_options, these fill in `options`.
OptionGroup show_options(ShowOptions& options);

/// Throws Error for an option that the format has no use for.
void check_show_options(const ShowOptions& options, const ReportOutput& output);

/// `origins` has the file of each run, or is empty. Throws Error if the result lacks what the
/// format or an option needs.
std::string render_result(const Result& result, const std::vector<std::string>& origins,
                          const ShowOptions& options, const ReportOutput& output);

}  // namespace harness::cli
