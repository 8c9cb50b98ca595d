#pragma once

#include <optional>

#include "harness/binary/elf_file.hpp"
#include "harness/cli/launch.hpp"
#include "harness/result/probe_table.hpp"
#include "harness/result/wire/calls.hpp"

namespace harness::cli {

/// Nothing if the file has no probes. Throws Error if it has been stripped since.
std::optional<ProbeTable> probes_in(const ElfFile& elf, const std::string& path);

/// Whether the image with this identity sent the reports.
inline bool is_from(const CallRun& reports, uint64_t identity) {
  return reports.front().begin.number("probed") == identity;
}

/// Runs an instrumented program: on this CPU if it can, and else under QEMU. The run has a profile,
/// unless no report came.
Execution run_probed(const LaunchOptions& options, Workload subject, const ProbeTable& table,
                     std::optional<Supervisor>& supervisor);

}  // namespace harness::cli
