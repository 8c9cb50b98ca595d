#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "harness/base/supervisor.hpp"
#include "harness/binary/executable.hpp"
#include "harness/result/allocator.hpp"
#include "harness/result/target.hpp"

namespace harness::qemu {

inline constexpr int kRandomSeed = 1;

/// How the programs of one target are emulated.
struct Emulation {
  std::string target;
  std::string emulator;  ///< its path
  std::string cpu;
  std::string sysroot;  ///< the user's choice; empty to look for one
};

/// What a run is set up with. The plugin receives it, and with it starts programs that are exec'ed.
struct Settings {
  std::string plugin;    ///< its path
  std::string function;  ///< to watch; empty for none
  std::string channel;   ///< where the region runtime is to report
  std::string image;  ///< the ELF file that a whole emulated machine runs; empty for Linux programs
  bool count_rep_iterations = false;
  bool reverses_environment = false;  ///< this QEMU hands the variables over last to first
  bool is_microcontroller = false;    ///< the machine's core is a Cortex-M
  std::vector<uint64_t> stops;        ///< the machine stops on reaching one of these addresses
  std::vector<Emulation> emulations;
  std::optional<Core> core;  ///< set to record edges, with whatever caches and predictor it has

  bool follows_calls = false;  ///< for a profile, which needs `core`
  bool follows_memory = false;
  std::vector<Allocator> pools;
  int monitor = -1;  ///< the plugin's socket to that of a whole machine

  bool tracks_each_page = false;  ///< this QEMU takes memory for each page that is only reserved
  std::string wrapped_program;    ///< the real path of one that `wrapped_copy` is loaded for
  std::string wrapped_copy;
};

std::string serialize(const Settings& settings);
Settings parse_settings(std::string_view text);

/// The folder to find the program's loader and libraries in; empty if it needs none. Throws Error
/// if its loader is nowhere.
std::string find_sysroot(const Executable& program, const std::string& chosen);

/// `value` as it must stand in one of QEMU's lists of `key=value`.
std::string escape_commas(std::string_view value);

/// QEMU's options for loading the plugin with one `name=value` argument.
std::vector<std::string> plugin_options(const std::string& plugin, const std::string& argument);

/// Those for a program that a run has exec'ed, perhaps from inside the watched function.
std::vector<std::string> exec_options(const Settings& settings, int shared, bool inside_function);

/// The launch of the emulator, with `options`, that runs `program` repeatably.
Launch emulate(const Executable& program, const Environment& environment,
               const Emulation& emulation, bool reverses_environment,
               const std::vector<std::string>& options);

/// What this process may spend on a thing that it could do without: a quarter of the machine's
/// memory and of its own limits, and at most 1 GiB.
uint64_t spare_memory();

/// QEMU cannot grow a stack, so it maps all of it at the start. This is the limit of this process,
/// or the spare memory if there is no limit.
uint64_t emulated_stack_size();

}  // namespace harness::qemu
