#pragma once

#include <string>
#include <vector>

#include "backends/exact/shared/shared_counters.hpp"
#include "backends/qemu/common/emulation.hpp"

namespace harness::qemu {

/// The arguments of the program's execve.
struct ExecRequest {
  std::string path;
  std::vector<std::string> arguments;
  Environment environment;
  bool inside_function = false;
};

/// Replaces this process with the right emulator for the requested program, plugin and all. Left
/// to itself, QEMU would run it on the real CPU, or fail to.
///
/// Returns if that cannot be done; QEMU then makes the call as it stands, and the program sees the
/// kernel's own answer.
void exec_under_emulator(const ExecRequest& request, const Settings& settings,
                         exact::SharedCounters& shared);

}  // namespace harness::qemu
