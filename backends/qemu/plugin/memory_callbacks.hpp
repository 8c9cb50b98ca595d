#pragma once

#include "backends/exact/ledger/ledger.hpp"
#include "backends/qemu/common/emulation.hpp"
#include "backends/qemu/plugin/guest_memory.hpp"
#include "backends/qemu/plugin/translation.hpp"

/// The callbacks that follow stacks and heaps. They come on top of those that count, and after
/// them.
namespace harness::qemu {

namespace process_memory {

/// The arguments last as long as the process.
void start(exact::Ledger& ledger, const Settings& settings, const GuestMemory& memory,
           trace::Isa isa, const std::string& program);
void instrument(Translation& translation, const trace::Block& block);

/// The calling thread has called sigreturn.
void leave_handler();

/// The calling thread ends the process.
void finish();

}  // namespace process_memory

namespace machine_memory {

/// The arguments last as long as the machine.
void start(exact::Ledger& ledger, const Settings& settings, const ElfFile& image);
void instrument(Translation& translation, const trace::Block& block);

}  // namespace machine_memory

}  // namespace harness::qemu
