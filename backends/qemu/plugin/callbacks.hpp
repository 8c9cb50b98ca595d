#pragma once

#include "backends/exact/shared/shared_counters.hpp"
#include "backends/qemu/common/emulation.hpp"
#include "backends/qemu/plugin/plugin_events.hpp"

/// The two things that the plugin can count. Each registers its own callbacks with QEMU.
namespace harness::qemu {

/// `starts_inside` says that the watched function has exec'ed this program.
void count_process(const PluginEvents& events, const Target& target, const Settings& settings,
                   exact::CountersMapping mapping, bool starts_inside);

/// False if the image cannot be read.
bool count_machine(const PluginEvents& events, const Settings& settings,
                   exact::CountersMapping mapping);

}  // namespace harness::qemu
