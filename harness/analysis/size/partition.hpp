#pragma once

#include <span>
#include <vector>

#include "harness/analysis/code/code.hpp"
#include "harness/analysis/size/inventory.hpp"
#include "harness/binary/elf_tables.hpp"
#include "harness/binary/reservations.hpp"

namespace harness {

/// What is known of the contents of one ELF file.
struct ObjectContents {
  const ElfFile& elf;
  const code::Code* code;  ///< null if the machine's instructions cannot be read
  std::vector<Section> sections;
  std::vector<Symbol> symbols;
  std::vector<Reservation> reservations;

  /// Where a symbol lies, which for a thread-local one is not its value.
  [[nodiscard]] uint64_t address_of(const Symbol& symbol) const;

  /// The address of the first thread-local section; 0 in an object.
  uint64_t thread_block = 0;
  bool with_fingerprints = false;
};

/// How the bytes of code were counted.
struct CodeCounts {
  uint64_t padding_instructions = 0;
  uint64_t undecodable_bytes = 0;
  bool guessed = false;
};

/// Cuts each allocated section into items that cover it once, and appends them to `items` with the
/// ELF file's own index as their section. What no symbol covers is also cut where a map's
/// contributions meet; they are in the order of section and address.
void partition(const ObjectContents& contents, std::span<const Contribution> contributions,
               std::vector<SizeItem>& items, CodeCounts& total);

/// The contributions to one output section, of a list in that order.
std::span<const Contribution> contributions_to(std::span<const Contribution> all,
                                               std::string_view section);

}  // namespace harness
