#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "harness/base/workspace.hpp"
#include "harness/result/json/probe_table.hpp"

/// Adds probes to compiled code: see docs/reference/profile.md.
namespace harness::instrument {

struct Request {
  std::vector<std::string> includes;  ///< patterns; with none, the user's functions
  std::vector<std::string> excludes;
  std::vector<std::string> report_at;  ///< functions whose returns ask for a report
  bool coverage = false;
  uint32_t spans = 0;  ///< of the timeline, in each thread

  std::optional<uint32_t> depth;
  std::optional<uint32_t> edges;

  std::string clock;  ///< empty for the target's cheapest, or "none"

  // On Linux.
  std::optional<std::pair<uint32_t, uint64_t>> event;  ///< perf's type and config for the clock
  std::optional<uint32_t> threads;
  int signal = 0;
  std::string compiler;

  Words runtime_flags;  ///< for the compiler of the runtime, such as a sink's define
};

struct Instrumented {
  std::string image;
  ProbeTable table;
  bool may_be_stripped = true;
};

/// A copy of a linked Linux program. Throws Error.
Instrumented instrument_program(const std::string& path, const Request& request,
                                Workspace& workspace);

/// Firmware that `command` links, with the runtime. What the linker says goes to `messages`. Throws
/// Error.
Instrumented instrument_firmware(const Words& command, const Request& request, Workspace& workspace,
                                 std::string& messages);

}  // namespace harness::instrument
