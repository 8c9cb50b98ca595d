#include "harness/instrument/code_layout.hpp"

#include <elf.h>

#include "harness/base/error.hpp"
#include "harness/binary/elf_tables.hpp"

namespace harness::instrument {
namespace {

InstructionSet set_to_rewrite(const ElfFile& elf) {
  if (const std::optional<InstructionSet> set = isa::set_of_file(elf)) return *set;
  throw Error("code for this machine cannot be rewritten",
              "build for x86-64, AArch64, ARMv7 or RISC-V 64");
}

}  // namespace

CodeLayout::CodeLayout(const ElfFile& elf)
    : CodeLayout(elf, elf.code_symbols(), indexed_functions(elf)) {}

CodeLayout::CodeLayout(const ElfFile& elf, const std::vector<CodeSymbol>& symbols,
                       const std::vector<AddressRange>& indexed)
    : elf_(elf), set_(set_to_rewrite(elf)), functions_(symbols, indexed) {
  for (const CodeSymbol& symbol : symbols) entries_.insert(symbol.address);
  for (const AddressRange& range : indexed) entries_.insert(range.start);
  if (set_ != InstructionSet::Arm) return;
  for (const Symbol& symbol : symbols_of(elf)) {
    if (symbol.section != SHN_UNDEF && (symbol.type == STT_FUNC || symbol.type == STT_GNU_IFUNC)) {
      arm_symbols_.insert(symbol.address + (symbol.thumb ? 1 : 0));
    }
  }
}

std::vector<AddressRange> CodeLayout::code() const {
  std::vector<AddressRange> ranges;
  for (const Section& section : sections_of(elf_)) {
    if (section.executable()) ranges.push_back({section.address, section.address + section.size});
  }
  if (!ranges.empty()) return ranges;
  for (const Segment& segment : elf_.segments()) {
    if (segment.type != PT_LOAD || !segment.executable) continue;
    ranges.push_back({segment.address, segment.address + segment.file_size});
  }
  return ranges;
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
