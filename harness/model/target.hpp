#pragma once

#include <cstdint>
#include <span>
#include <string_view>

namespace harness {

/// A kind of machine that programs are built for and counted on.
struct Target {
  std::string_view name;
  std::string_view description;
  uint16_t elf_machine;
  unsigned bits;
  std::string_view triplet;       ///< the prefix of Debian's cross compiler and of its sysroot
  std::string_view debian_arch;   ///< as in the package libc6-ARCH-cross
  std::string_view emulator;      ///< QEMU's user-mode program
  std::string_view emulated_cpu;  ///< the fixed CPU model that exact counts are taken on
};

std::span<const Target> all_targets();

/// Throws Error, with the known names, if there is no such target.
const Target& target_named(std::string_view name);

/// The target of a little-endian ELF file, or null.
const Target* target_of_elf(uint16_t machine, unsigned bits);

/// The target of anything that says what its ELF header does, or null.
template <typename Program>
const Target* target_of(const Program& program) {
  return program.big_endian ? nullptr : target_of_elf(program.machine, program.bits);
}

/// The target that this build of harness runs on, or null if it is none of them.
const Target* host_target();

}  // namespace harness
