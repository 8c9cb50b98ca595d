#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "harness/base/error.hpp"
#include "harness/result/result.hpp"
#include "harness/result/target.hpp"

namespace harness::qemu {

/// What an installed emulator turned out to be.
struct Emulator {
  std::string path;
  std::string version;
  std::optional<int> plugin_api;  ///< absent if it cannot load our plugin
  std::string plugin_problem;     ///< why not
  std::string plugin_remedy;
  bool lacks_plugins = false;  ///< the problem is that it was built without plugin support
};

/// Debian's package of the target's emulator.
std::string emulator_package(const Target& target);

/// QEMU's name for the build of it that runs the target: "arm-softmmu", "aarch64-linux-user".
std::string emulator_build(const Target& target);

/// The value of the target's variable, such as HARNESS_QEMU_AARCH64; empty if it is not set.
std::string named_emulator(const Target& target);

/// Where `harness setup` keeps the emulators that it has built for this system; empty if the user
/// has no cache.
std::string built_emulators_folder();

/// Whether the file exports the plugin API, which a static build never does. Nothing if it is no
/// ELF file, as a script around the emulator is not.
std::optional<bool> exports_plugin_api(const std::string& path);

/// The emulator that the variable names. Else the one on PATH, unless `harness setup` has built one
/// and that on PATH is not seen to load plugins.
std::optional<std::string> locate_emulator(const Target& target);

/// `named` if it is not empty, else what locate_emulator finds. Throws Error, with the package to
/// install, if there is no such emulator.
std::string find_emulator(const Target& target, const std::string& named = "");

/// What find_emulator would throw for the target's own emulator, if anything.
std::optional<Error> obstacle(const Target& target);

/// The plugin, which is found relative to the running program.
std::string plugin_path();

/// Runs the emulator to learn its version and whether it loads the plugin. Throws Error if it is
/// not QEMU's emulator for `target`, or is too old.
Emulator examine_emulator(const std::string& path, const Target& target);

/// find_emulator and examine_emulator, without running one that has loaded the plugin before.
Emulator choose_emulator(const Target& target, const std::string& named = "");

bool has_cpu_model(const Emulator& emulator, const std::string& model);

/// Throws Error, with near names, unless the emulator lists `value`, less its properties, for an
/// option such as -cpu. `noun` is what the option names.
void check_choice(const Emulator& emulator, const std::string& option, std::string_view noun,
                  std::string_view value);

/// Whether a plugin is told of what SVE's contiguous loads and stores access.
inline bool shows_contiguous_sve(const Emulator& emulator) { return emulator.plugin_api > 1; }

/// Before 8.1, QEMU gave its guest the environment in reverse order.
bool reverses_environment(std::string_view version);

/// Before 8.0, QEMU kept a record of each page that its guest had mapped.
bool tracks_each_page(std::string_view version);

}  // namespace harness::qemu
