#pragma once

#include <string>
#include <vector>

#include "backends/exact/handover.hpp"
#include "backends/runner/backend.hpp"

/// Linux programs under QEMU's user-mode emulators.
namespace harness::qemu {

/// Counts with the plugin, or from the log if the emulator cannot load plugins.
Backend backend();

/// Counts from the log in any case.
Backend log_backend();

/// An exact::Emulate.
exact::TakeOver take_over(const Job& job);

/// What `doctor` says of one emulator, and what `setup` can do about it.
struct EmulatorState {
  const Target* target = nullptr;
  Finding finding;
  std::vector<std::string> packages;  ///< Debian's that are missing
  bool needs_build = false;
};

std::vector<EmulatorState> examine_emulators();

std::vector<Finding> diagnose();

}  // namespace harness::qemu
