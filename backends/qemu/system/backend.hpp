#pragma once

#include <string>

#include "backends/qemu/backend.hpp"

/// Firmware on QEMU's whole machines.
namespace harness::qemu {

/// Counts exactly.
Backend firmware_backend();

/// Reports what the firmware's own probe counts.
Backend firmware_probe_backend();

/// The target that an image names as its board; empty if it names none or is no ELF file.
std::string board_of(const std::string& path);

bool is_for_microcontroller(const std::string& path);

/// Throws Error unless the file is a whole bare-metal image for the target's instruction set.
Executable describe_firmware(const std::string& path, const Target& target);

/// Throws Error unless an image that has passed describe_firmware fits the core and the RAM.
void check_firmware_fit(const Job& job);

}  // namespace harness::qemu
