#pragma once

#include <functional>
#include <string>

/// `harness setup`: gets the emulators, and the C libraries for them, that this machine lacks.
namespace harness::qemu {

struct SetupOutput {
  std::function<void(const std::string& line)> say;
  std::function<void(size_t done, size_t total)> show_progress;
};

/// Says what it will do and, unless `dry_run`, does it. Throws Error if a step fails, or if an
/// emulator is left that does not work.
void set_up_emulators(bool dry_run, const SetupOutput& output);

}  // namespace harness::qemu
