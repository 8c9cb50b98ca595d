#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "harness/model/result.hpp"
#include "harness/model/target.hpp"

namespace harness::qemu {

/// What an installed emulator turned out to be.
struct Emulator {
  std::string path;
  std::string version;
  std::optional<int> plugin_api;  ///< absent if it cannot load our plugin
  std::string plugin_problem;     ///< why not
  std::string plugin_remedy;
};

/// The emulator that the variable names, or else the one on PATH.
std::optional<std::string> locate_emulator(const Target& target);

/// The plugin, which is found relative to the running program.
std::string plugin_path();

/// Runs the emulator to learn its version and whether it loads the plugin. Throws Error if it is
/// not QEMU's emulator for `target`.
Emulator examine_emulator(const std::string& path, const Target& target);

/// What a result says of it. `method` is how the counts were taken.
Facts describe_emulator(const Emulator& emulator, const std::string& method);

/// The names that it lists for an option such as -cpu.
std::vector<std::string> list_choices(const Emulator& emulator, const std::string& option);

/// Throws Error, with near names, unless the emulator has the CPU model.
void check_cpu_model(const Emulator& emulator, const std::string& cpu);

/// Before 8.1, QEMU gave its guest the environment in reverse order.
bool reverses_environment(std::string_view version);

}  // namespace harness::qemu
