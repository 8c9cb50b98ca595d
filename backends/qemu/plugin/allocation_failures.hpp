#pragma once

#include "backends/exact/shared/shortage.hpp"
#include "backends/qemu/plugin/monitor.hpp"
#include "backends/qemu/plugin/translation.hpp"
#include "harness/binary/elf_file.hpp"
#include "harness/trace/block.hpp"

/// Notices in any run of firmware that sbrk or FreeRTOS's allocator has failed.
///
/// Only the monitor tells a function's result, and it is slow. But a call that fails runs other
/// blocks or makes other accesses than one that succeeds, so it is asked once for each set of
/// those.
namespace harness::qemu::allocation_failures {

/// The arguments last as long as the machine.
void start(exact::Shortage& shortage, Monitor& monitor, const ElfFile& image);
void instrument(Translation& translation, const trace::Block& block);

/// While this is set, `enter` must be called first for each block.
inline bool awaits_result = false;
void enter(unsigned cpu, const trace::Block& block);

}  // namespace harness::qemu::allocation_failures
