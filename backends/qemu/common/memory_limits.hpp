#pragma once

#include <cstdint>

namespace harness::qemu {

/// What this process may spend on a thing that it could do without: a quarter of the machine's
/// memory and of its own limits, and at most 1 GiB.
uint64_t spare_memory();

/// QEMU cannot grow a stack, so it maps all of it at the start. This is the limit of this process,
/// or the spare memory if there is no limit.
uint64_t emulated_stack_size();

}  // namespace harness::qemu
