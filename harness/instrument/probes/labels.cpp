#include "harness/instrument/probes/labels.hpp"

#include <elf.h>

#include <algorithm>

#include "harness/binary/elf_tables.hpp"
#include "harness/binary/word.hpp"

namespace harness::instrument {
namespace {

/// ADR gives an address, and ADD the low bits of one whose page ADRP gave.
void add_aarch64_values(const Original& instruction, std::vector<uint64_t>& pages,
                        std::vector<uint64_t>& values) {
  const uint32_t word = instruction.word();
  const auto distance = static_cast<uint64_t>(
      static_cast<int32_t>((slice(word, 23, 5) << 2U | slice(word, 30, 29)) << 11U) / 2048);
  if ((word & 0x9f000000U) == 0x10000000) values.push_back(instruction.address + distance);
  if ((word & 0x9f000000U) == 0x90000000)
    pages.push_back((instruction.address / 4096 + distance) * 4096);
  if ((word & 0xffc00000U) != 0x91000000) return;
  for (const uint64_t page : pages) values.push_back(page + slice(word, 21, 10));
}

/// A literal is an address, or its distance from an instruction that adds the PC.
void add_arm_values(const Outline& outline, const ElfFile& elf, std::vector<uint64_t>& values) {
  constexpr uint64_t kPoolAfter = 64;
  const uint64_t start = outline.units[outline.entry].address() / 4 * 4;
  const std::string_view bytes =
      elf.bytes_at(start).substr(0, outline.units.back().end() + kPoolAfter - start);
  std::vector<uint64_t> bases = {0};
  for (const Unit& unit : outline.units) {
    for (const Original& instruction : unit.instructions) {
      if (!instruction.text.starts_with("add") || instruction.mentions("pc") == 0) continue;
      bases.push_back(instruction.address + (instruction.bytes.size() == 2 ? 4 : 8));
    }
  }
  for (size_t offset = 0; offset + 4 <= bytes.size(); offset += 4) {
    for (const uint64_t base : bases)
      values.push_back(static_cast<uint32_t>(base + word_in<uint32_t>(bytes, offset)) & ~1U);
  }
}

void add_x86_values(const Original& instruction, bool is_fixed, std::vector<uint64_t>& values) {
  const std::string_view bytes = instruction.bytes;
  if (instruction.displacement != 0)
    values.push_back(instruction.end() +
                     static_cast<uint64_t>(word_in<int32_t>(bytes, instruction.displacement)));
  if (is_fixed && bytes.size() > 4) values.push_back(word_in<uint32_t>(bytes, bytes.size() - 4));
}

}  // namespace

std::vector<uint64_t> code_pointers(const ElfFile& elf) {
  const std::vector<Section> sections = sections_of(elf);
  uint64_t low = UINT64_MAX;
  uint64_t high = 0;
  for (const Section& section : sections) {
    if ((section.flags & SHF_EXECINSTR) == 0) continue;
    low = std::min(low, section.address);
    high = std::max(high, section.address + section.size);
  }
  const size_t size = elf.bits() == 64 ? 8 : 4;
  std::vector<uint64_t> pointers;
  for (const Section& section : sections) {
    // Where the file may move, an address is in a relocation or in what that changes.
    const bool may_hold =
        elf.type() == ET_EXEC || section.type == SHT_RELA || (section.flags & SHF_WRITE) != 0;
    if (!section.allocated() || !may_hold || (section.flags & SHF_EXECINSTR) != 0) continue;
    for (size_t offset = -section.address % size; offset + size <= section.bytes.size();
         offset += size) {
      const uint64_t word = size == 8 ? word_in<uint64_t>(section.bytes, offset)
                                      : word_in<uint32_t>(section.bytes, offset) & ~1U;
      if (word >= low && word < high) pointers.push_back(word);
    }
  }
  std::ranges::sort(pointers);
  return pointers;
}

bool has_label_as_value(const Outline& outline, const ElfFile& elf,
                        const std::vector<uint64_t>& pointers) {
  std::vector<uint64_t> values(std::ranges::lower_bound(pointers, outline.units.front().address()),
                               std::ranges::lower_bound(pointers, outline.units.back().end()));
  std::vector<uint64_t> pages;
  for (const Unit& unit : outline.units) {
    if (elf.machine() == EM_X86_64)
      add_x86_values(unit.instructions.front(), elf.type() == ET_EXEC, values);
    if (elf.machine() == EM_AARCH64) add_aarch64_values(unit.instructions.front(), pages, values);
  }
  if (elf.machine() == EM_ARM) add_arm_values(outline, elf, values);
  // The cases of a known switch are open already, as is the entry.
  return std::ranges::any_of(values, [&](uint64_t value) {
    const std::optional<size_t> index = outline.unit_at(value);
    return index && !outline.units[*index].is_open;
  });
}

}  // namespace harness::instrument
