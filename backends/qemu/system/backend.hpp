#pragma once

#include "backends/qemu/backend.hpp"

/// Firmware on QEMU's whole machines.
namespace harness::qemu {

/// Counts exactly.
Backend firmware_backend();

/// Reports what the firmware's own probe counts.
Backend firmware_probe_backend();

}  // namespace harness::qemu
