#pragma once

#include <string>
#include <vector>

#include "harness/cli/command.hpp"
#include "harness/report/output/output.hpp"

namespace harness::cli {

/// The output options of `stat` and `collect`, which include perf's.
std::vector<Option> counter_output_options(OutputOptions& output);

/// Those of the commands that show lists. One that `measures` also has --save and --label.
std::vector<Option> list_output_options(OutputOptions& output, bool measures);

/// Those of `compare`.
std::vector<Option> comparison_output_options(OutputOptions& output, GateOptions& gate);

Option baseline_option(std::string& baseline);

}  // namespace harness::cli
