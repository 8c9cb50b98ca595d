#pragma once

#include <memory>
#include <string>

#include "backends/qemu/backend.hpp"

/// Firmware on QEMU's whole machines, as the commands see it.
namespace harness::qemu {

struct BoardOptions {
  std::string machine;         ///< empty for the target's
  uint64_t ram = 0;            ///< 0 for the target's
  std::string stop_at;         ///< a function or an address; empty to run until the firmware exits
  bool believe_probe = false;  ///< report the firmware's own counters instead of exact counts
};

/// The target that an image names as its board; empty if it names none or is no ELF file.
std::string board_of(const std::string& path);

bool is_for_microcontroller(const std::string& path);

/// Throws Error unless the file is a whole bare-metal image for the target's instruction set.
Executable describe_firmware(const std::string& path, const Target& target);

/// Throws Error unless an image that has passed describe_firmware fits the core and the RAM.
void check_firmware_fit(const std::string& path, const Target& target, const Options& options,
                        const BoardOptions& board);

/// `job.path` has passed describe_firmware.
std::unique_ptr<Runner> make_firmware_runner(const Job& job, const Target& target,
                                             const Options& options, const BoardOptions& board);

}  // namespace harness::qemu
