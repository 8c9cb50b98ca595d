#pragma once

#include <string_view>
#include <vector>

#include "harness/result/result.hpp"
#include "harness/result/wire/calls.hpp"

namespace harness {

/// The runs in a log that holds the wire format among any other text: one for each start of a
/// program, with its forked children, and for each boot of a firmware. What is damaged or missing
/// is named in the warnings and the rest is kept. Throws Error if the only records are damaged or
/// of a newer version.
std::vector<Run> read_wire_log(std::string_view log);

/// Adds the regions of every run in `log` to `run`, with the warnings.
void add_wire_regions(std::string_view log, Run& run);

/// The reports of instrumented programs in it; none if it cannot be read.
std::vector<CallRun> read_call_reports(std::string_view log);

}  // namespace harness
