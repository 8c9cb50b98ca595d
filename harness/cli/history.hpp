#pragma once

#include <string>
#include <vector>

#include "harness/cli/command.hpp"
#include "harness/report/output/output.hpp"

/// What `compare` and `report` share to show their runs as a history.
namespace harness::cli {

struct HistoryOptions {
  bool is_wanted = false;
  std::vector<Limit> tracked;  ///< only their quantities and scopes count
};

OptionGroup history_options(HistoryOptions& history);

/// Throws Error for a format or a --baseline that a history has no use for.
void check_history(const Output& output, const std::string& baseline);

/// `origins` and `may_sort` are as for sequence_of(). Returns the exit status of `compare`.
int write_history(Output& output, const Result& result, const std::vector<std::string>& origins,
                  bool may_sort, const HistoryOptions& options, const GateOptions& gate);

}  // namespace harness::cli
