#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "harness/analysis/code/text_section.hpp"

namespace harness::code {

/// The instruction set of a file that can be read; Arm stands for Thumb too.
std::optional<InstructionSet> instruction_set_of(const ElfFile& elf);

/// Where a relocation, or an entry of the global offset table, leads.
struct Link {
  std::string_view name;            ///< of its symbol, if it has one
  std::optional<uint64_t> address;  ///< absent if another file defines it
  uint32_t section = 0;
  bool indirect = false;  ///< the address is that of an IFUNC's resolver
};

/// The tables of an ELF file that reading its code needs, with the text sections split by their
/// mapping symbols and variables.
class Image {
 public:
  Image(const ElfFile& file, const ElfFile* debug_file);
  Image(const Image&) = delete;
  Image& operator=(const Image&) = delete;

  const ElfFile& elf;
  InstructionSet set;  ///< Thumb for Arm's M profile, which has nothing else
  bool is_object;
  bool stripped;
  std::vector<Section> sections;
  std::vector<Symbol> symbols;
  std::vector<TextSection> text_sections;  ///< by section

  [[nodiscard]] bool is_arm() const { return isa::is_arm32(set); }
  [[nodiscard]] size_t pointer_width() const { return isa::architecture(set).bits / 8; }

  /// Where a branch to `value` leads: without the Thumb bit, and wrapped around.
  [[nodiscard]] uint64_t code_address(uint64_t value) const {
    return is_arm() ? value & 0xfffffffeU : value;
  }

  /// In `section` if that holds the address, else in any section of a linked file. May be null.
  [[nodiscard]] const TextSection* text_at(uint64_t address, uint32_t section = 0) const;

  /// A number in a linked file as it is after loading at the link-time address.
  [[nodiscard]] std::optional<uint64_t> read(uint64_t address, size_t width) const;

  /// Nothing unless the address is that of a filled entry of the global offset table.
  [[nodiscard]] std::optional<Link> slot(uint64_t address) const;

  /// That of the dynamic loader; null if there is none.
  [[nodiscard]] const Relocation* relocation_at(uint64_t address) const;

  /// The symbol of an object's relocation.
  [[nodiscard]] Link link_of(const Relocation& relocation) const;

 private:
  void add_text_sections();
  void add_symbols();
  void add_relocations();
  [[nodiscard]] TextSection* text_of(uint32_t section);
  [[nodiscard]] const Section* section_at(uint64_t address) const;

  std::vector<Relocation> dynamic_relocations_;  // by address
  std::vector<Symbol> dynamic_symbols_;          // empty if they are `symbols`
};

}  // namespace harness::code
