#include "harness/instrument/code_layout.hpp"

#include <elf.h>

#include <cstring>

#include "harness/base/error.hpp"

namespace harness::instrument {
namespace {

InstructionSet set_of_machine(const ElfFile& elf) {
  if (!elf.big_endian() && elf.bits() == 32 && elf.machine() == EM_ARM) return InstructionSet::Arm;
  if (!elf.big_endian() && elf.bits() == 64) {
    if (elf.machine() == EM_X86_64) return InstructionSet::X86_64;
    if (elf.machine() == EM_AARCH64) return InstructionSet::Aarch64;
    if (elf.machine() == EM_RISCV) return InstructionSet::Riscv64;
  }
  throw Error("code for this machine cannot be rewritten",
              "build for x86-64, AArch64, ARMv7 or RISC-V 64");
}

void add_arm_symbols(std::string_view table, std::set<uint64_t>& values) {
  for (Elf32_Sym symbol; table.size() >= sizeof symbol; table.remove_prefix(sizeof symbol)) {
    std::memcpy(&symbol, table.data(), sizeof symbol);
    const unsigned type = ELF32_ST_TYPE(symbol.st_info);
    if (symbol.st_shndx != SHN_UNDEF && (type == STT_FUNC || type == STT_GNU_IFUNC)) {
      values.insert(symbol.st_value);
    }
  }
}

}  // namespace

CodeLayout::CodeLayout(const ElfFile& elf)
    : CodeLayout(elf, elf.code_symbols(), indexed_functions(elf)) {}

CodeLayout::CodeLayout(const ElfFile& elf, const std::vector<CodeSymbol>& symbols,
                       const std::vector<AddressRange>& indexed)
    : elf_(elf), set_(set_of_machine(elf)), functions_(symbols, indexed) {
  for (const CodeSymbol& symbol : symbols) entries_.insert(symbol.address);
  for (const AddressRange& range : indexed) entries_.insert(range.start);
  if (set_ != InstructionSet::Arm) return;
  add_arm_symbols(elf.section_of_type(SHT_SYMTAB), arm_symbols_);
  add_arm_symbols(elf.section_of_type(SHT_DYNSYM), arm_symbols_);
}

bool CodeLayout::has_entry_in(uint64_t start, uint64_t end) const {
  const auto entry = entries_.lower_bound(start);
  return entry != entries_.end() && *entry < end;
}

InstructionSet CodeLayout::set_of(uint64_t function, InstructionSet otherwise) const {
  if (set_ != InstructionSet::Arm || arm_symbols_.contains(function)) return set_;
  return arm_symbols_.contains(function + 1) ? InstructionSet::Thumb : otherwise;
}

}  // namespace harness::instrument
