#pragma once

#include <vector>

#include "harness/model/wire_record.hpp"

namespace harness {

/// One report of an instrumented program. Its numbers mean something only with that program's
/// table.
struct CallReport {
  WireRecord begin;
  std::vector<WireRecord> records;
  bool is_whole = false;
};

/// The reports of one start of a program, one for each process; or that of one boot of firmware.
using CallRun = std::vector<CallReport>;

/// Each report has the totals so far, so it takes the place of an earlier one of its process or
/// boot, unless only that one is whole.
void add_call_report(CallReport report, std::vector<CallRun>& runs);

}  // namespace harness
