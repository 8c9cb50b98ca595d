#include "harness/instrument/probes/labels.hpp"

#include <elf.h>

#include <algorithm>

#include "harness/binary/elf_tables.hpp"
#include "harness/binary/word.hpp"

namespace harness::instrument {
namespace {

/// An address may be relative to the PC, or be the sum of its upper bits and a later constant.
void add_relative_values(const Instruction& instruction, std::vector<uint64_t>& pages,
                         std::vector<uint64_t>& values) {
  if (const std::optional<uint64_t> address = instruction.relative_address()) {
    (instruction.operation == isa::Operation::UpperBits ? pages : values).push_back(*address);
  } else if (instruction.operation == isa::Operation::Add && instruction.width == 0 &&
             instruction.first != isa::kNoRegister && instruction.second.reg == isa::kNoRegister) {
    for (const uint64_t page : pages)
      values.push_back(page + static_cast<uint64_t>(instruction.second.immediate));
  }
}

/// A literal is an address, or its distance from an instruction that adds the PC.
void add_arm_values(const ParsedFunction& parsed, const ElfFile& elf,
                    std::vector<uint64_t>& values) {
  constexpr uint64_t kPoolAfter = 64;
  const uint64_t start = parsed.units[parsed.entry].address() / 4 * 4;
  const std::string_view bytes =
      elf.bytes_at(start).substr(0, parsed.units.back().end() + kPoolAfter - start);
  std::vector<uint64_t> bases = {0};
  for (const Unit& unit : parsed.units) {
    for (const Instruction& instruction : unit.instructions) {
      if (instruction.operation == isa::Operation::Add && instruction.reads_pc() &&
          !instruction.relative_address())
        bases.push_back(instruction.pc);
    }
  }
  for (size_t offset = 0; offset + 4 <= bytes.size(); offset += 4) {
    for (const uint64_t base : bases)
      values.push_back(static_cast<uint32_t>(base + word_in<uint32_t>(bytes, offset)) & ~1U);
  }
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

bool has_label_as_value(const ParsedFunction& parsed, const ElfFile& elf,
                        const std::vector<uint64_t>& pointers) {
  std::vector<uint64_t> values(std::ranges::lower_bound(pointers, parsed.units.front().address()),
                               std::ranges::lower_bound(pointers, parsed.units.back().end()));
  std::vector<uint64_t> pages;
  for (const Unit& unit : parsed.units) {
    const Instruction& instruction = unit.instructions.back();
    add_relative_values(instruction, pages, values);
    // Where the file cannot move, an x86 instruction may end with a whole address.
    if (elf.type() == ET_EXEC && instruction.bytes.size() > 4)
      values.push_back(isa::little_endian(instruction.bytes.last(4)));
  }
  if (elf.machine() == EM_ARM) add_arm_values(parsed, elf, values);
  // The cases of a known switch are pinned already, as is the entry.
  return std::ranges::any_of(values, [&](uint64_t value) {
    const std::optional<size_t> index = parsed.unit_at(value);
    return index && !parsed.units[*index].is_pinned;
  });
}

}  // namespace harness::instrument
