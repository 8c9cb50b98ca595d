#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "harness/binary/elf_file.hpp"

/// The sections, symbols and relocations of an ELF file. Every view points into the ElfFile.
namespace harness {

struct Section {
  std::string_view name;
  uint32_t index = 0;
  uint32_t type = 0;          ///< SHT_*
  uint64_t flags = 0;         ///< SHF_*
  uint64_t address = 0;       ///< where it runs; 0 in an object
  uint64_t load_address = 0;  ///< where its bytes are stored, by the segment that holds them
  uint64_t offset = 0;
  uint64_t size = 0;
  uint64_t alignment = 0;
  uint32_t link = 0;
  uint32_t info = 0;
  std::string_view bytes;  ///< empty for SHT_NOBITS; shorter than `size` in a truncated file

  [[nodiscard]] bool allocated() const;
  [[nodiscard]] bool executable() const;
  [[nodiscard]] bool writable() const;
  [[nodiscard]] bool per_thread() const;
  [[nodiscard]] bool has_contents() const;
};

/// All of them, the null section too, so that a section's index is its place.
std::vector<Section> sections_of(const ElfFile& elf);

struct Symbol {
  static constexpr uint32_t kAbsolute = UINT32_MAX;
  static constexpr uint32_t kCommon = UINT32_MAX - 1;

  std::string_view name;  ///< without a version suffix; empty for a section's symbol
  std::string_view file;  ///< the STT_FILE symbol that a local one follows
  uint64_t address = 0;   ///< without ARM's Thumb bit; in an object, the offset in its section
  uint64_t size = 0;
  uint32_t section = 0;  ///< an index, 0 if it is undefined, kAbsolute or kCommon
  uint8_t type = 0;      ///< STT_*; the address of an STT_TLS is an offset in the thread's block
  uint8_t binding = 0;   ///< STB_*
  uint8_t visibility = 0;
  bool thumb = false;  ///< an ARM function whose value had the Thumb bit
  char mapping = 0;    ///< 'a', 't', 'x' or 'd' for a mapping symbol such as `$t` or `$d.1`
};

/// The symbol table, or the dynamic one if there is no other. A symbol's index is its place.
std::vector<Symbol> symbols_of(const ElfFile& elf);
std::vector<Symbol> dynamic_symbols_of(const ElfFile& elf);

struct Relocation {
  uint64_t offset = 0;  ///< in an object, within its section; else an address
  uint32_t type = 0;
  uint32_t symbol = 0;      ///< an index in the table that the relocation section links to
  int64_t addend = 0;       ///< 0 for SHT_REL, whose addend is in the relocated bytes
  bool has_addend = false;  ///< SHT_RELA
};

/// The entries of an SHT_REL or SHT_RELA section, whose `info` is the section that they apply to.
/// None for a section of another type.
std::vector<Relocation> relocations_in(const ElfFile& elf, const Section& table);

}  // namespace harness
