#pragma once

#include "backends/exact/shared/shared_counters.hpp"
#include "backends/qemu/common/emulation.hpp"
#include "backends/qemu/plugin/guest_memory.hpp"
#include "backends/qemu/plugin/memory_requests.hpp"
#include "backends/qemu/plugin/monitor.hpp"
#include "backends/qemu/plugin/translation.hpp"

/// The callbacks that follow stacks and heaps. They come on top of those that count, and after
/// them.
namespace harness::qemu {

namespace process_memory {

/// The arguments last as long as the process.
void start(exact::SharedCounters& shared, const Settings& settings, const GuestMemory& memory,
           InstructionSet isa, const std::string& program);
void instrument(Translation& translation, const trace::Block& block);

/// Of the calling thread. They do nothing unless memory is followed.
void begin_system_call(const SystemRequest& request);
void end_system_call(const SystemRequest& request, int64_t result);

}  // namespace process_memory

namespace machine_memory {

/// The arguments last as long as the machine.
void start(exact::SharedCounters& shared, const Settings& settings, Monitor& monitor,
           const ElfFile& image);
void instrument(Translation& translation, const trace::Block& block);

}  // namespace machine_memory

}  // namespace harness::qemu
