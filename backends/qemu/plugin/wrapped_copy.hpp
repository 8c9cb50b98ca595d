#pragma once

#include <string>

namespace harness::qemu {

/// Has QEMU load this file in place of its program, which keeps its own path in /proc/self/exe and
/// $ORIGIN. It must be called while the plugin is installed. If it fails, the program is loaded.
void load_wrapped_copy(const std::string& path);

}  // namespace harness::qemu
