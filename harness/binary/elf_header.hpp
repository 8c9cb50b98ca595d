#pragma once

#include <elf.h>

#include <cstdint>

namespace harness {

/// The header of a little-endian 64-bit file without sections, whose program headers follow it.
constexpr Elf64_Ehdr elf_header(uint16_t type, uint16_t machine, uint16_t segments,
                                uint64_t entry = 0) {
  return {.e_ident = {ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS64, ELFDATA2LSB, EV_CURRENT},
          .e_type = type,
          .e_machine = machine,
          .e_version = EV_CURRENT,
          .e_entry = entry,
          .e_phoff = sizeof(Elf64_Ehdr),
          .e_ehsize = sizeof(Elf64_Ehdr),
          .e_phentsize = sizeof(Elf64_Phdr),
          .e_phnum = segments};
}

}  // namespace harness
