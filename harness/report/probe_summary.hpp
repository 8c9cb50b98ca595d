#pragma once

#include <string>

#include "harness/result/json/probe_table.hpp"

namespace harness {

/// What `instrument` prints: how much of the file `output` has probes, and what was skipped.
std::string probe_summary(const ProbeTable& table, const std::string& output);

}  // namespace harness
