#pragma once

#include "harness/binary/elf_file.hpp"

namespace harness {

/// The profile that a 32-bit ARM file was built for: 'A', 'R' or 'M'. 0 if it does not say.
char arm_profile(const ElfFile& elf);

/// The core whose decoder knows every instruction that the file may have; empty for the usual one.
inline const char* widest_cpu(const ElfFile& elf) {
  return arm_profile(elf) == 'M' ? "cortex-m55" : "";
}

}  // namespace harness
