#pragma once

#include <vector>

#include "backends/qemu/setup/setup.hpp"
#include "harness/base/workspace.hpp"
#include "harness/result/target.hpp"

/// Builds user-mode emulators with plugin support from the distribution's source package.
namespace harness::qemu {

/// What build_emulators will do, a line for each step.
Words build_steps();

/// Those for QEMU's `configure`.
Words configure_options(const std::vector<const Target*>& targets);

/// Leaves the emulators in built_emulators_folder(). After a failure or an interruption, the next
/// call goes on from the last step that was completed. Throws Error.
void build_emulators(const std::vector<const Target*>& targets, const SetupOutput& output);

}  // namespace harness::qemu
