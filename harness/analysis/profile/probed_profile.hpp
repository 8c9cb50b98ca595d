#pragma once

#include <string>

#include "harness/result/json/probe_table.hpp"
#include "harness/result/result.hpp"
#include "harness/result/wire/calls.hpp"

namespace harness {

/// Makes the counters, functions and profile of a run from the reports of the instrumented image at
/// `path`. `is_emulated` says that a Linux program's clock was an emulator's, which the program
/// cannot know.
void add_profile(Run& run, CallRun reports, const ProbeTable& table, const std::string& path,
                 bool is_emulated = false);

}  // namespace harness
