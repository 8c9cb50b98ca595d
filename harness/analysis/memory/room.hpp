#pragma once

#include "harness/binary/elf_file.hpp"
#include "harness/result/memory_detail.hpp"

namespace harness {

/// Adds what the linker script of firmware reserves to the run's numbers, and gives each stack its
/// room. A run whose stack or heap outgrew its room is marked incomplete.
void check_room(const ElfFile& program, bool is_firmware, MemoryDetail& detail, Run& run);

}  // namespace harness
