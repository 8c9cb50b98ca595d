#pragma once

#include <optional>
#include <vector>

#include "harness/result/result.hpp"
#include "harness/result/wire/record.hpp"

namespace harness {

/// One report of an instrumented program. Its numbers mean something only with that program's
/// table.
struct CallReport {
  WireRecord begin;
  std::vector<WireRecord> records;
  bool is_whole = false;
  std::optional<WireRecord> end;
  bool is_announcement = false;  ///< it has no figures, and only says that a report is to come
  bool is_outdated = false;      ///< a later report of its process or boot is not whole
};

/// The reports of one start of a program, one for each process; or that of one boot of firmware.
using CallRun = std::vector<CallReport>;

/// Whether the image with this identity sent the reports.
inline bool is_from(const CallRun& reports, uint64_t identity) {
  return reports.front().begin.number("probed") == identity;
}

/// Each report has the totals so far, so it takes the place of an earlier one of its process or
/// boot, unless only that one is whole.
void add_call_report(CallReport report, std::vector<CallRun>& runs);

/// Gives `run` the exit status of the first process, if the reports have it, and marks it
/// incomplete if the last report of any process is missing.
void describe_ending(const CallRun& reports, Run& run);

}  // namespace harness
