#include "harness/analysis/stack/cfi.hpp"

#include <dwarf.h>
#include <elfutils/libdw.h>

#include <algorithm>
#include <cstdlib>

#include "harness/binary/elf_tables.hpp"
#include "harness/isa/instruction_set.hpp"

namespace harness::stack {

void Cfi::Closer::operator()(Dwarf* dwarf) const { dwarf_end(dwarf); }
void Cfi::Closer::operator()(Dwarf_CFI* cfi) const { dwarf_cfi_end(cfi); }

Cfi::Cfi(const ElfFile& elf)
    : stack_pointer_(
          isa::architecture(isa::set_of_machine(elf.machine()).value()).dwarf_stack_pointer),
      eh_frame_(dwarf_getcfi_elf(elf.handle())) {
  // Opening the DWARF inflates all of it, if it is compressed.
  const auto has_frames = [](const Section& section) { return section.name == ".debug_frame"; };
  if (std::ranges::none_of(sections_of(elf), has_frames)) return;
  dwarf_.reset(dwarf_begin_elf(elf.handle(), DWARF_C_READ, nullptr));
  if (dwarf_) debug_frame_ = dwarf_getcfi(dwarf_.get());
}

std::optional<Cfi::Row> Cfi::row_at(uint64_t address) const {
  constexpr uint64_t kLargestFrame = uint64_t{1} << 40U;
  for (Dwarf_CFI* const table : {eh_frame_.get(), debug_frame_}) {
    Dwarf_Frame* frame = nullptr;
    if (table == nullptr || dwarf_cfi_addrframe(table, address, &frame) != 0) continue;
    const std::unique_ptr<Dwarf_Frame, decltype(&std::free)> owner(frame, &std::free);
    Row row;
    dwarf_frame_info(frame, &row.start, nullptr, nullptr);
    Dwarf_Op* rule = nullptr;
    size_t length = 0;
    if (dwarf_frame_cfa(frame, &rule, &length) == 0 && length == 1 && rule->atom == DW_OP_bregx &&
        rule->number == stack_pointer_ && rule->number2 < kLargestFrame) {
      row.depth = static_cast<int64_t>(rule->number2);
    }
    return row;
  }
  return std::nullopt;
}

bool Cfi::describes(uint64_t address) const {
  const std::optional<Row> row = row_at(address);
  return row && row->start == address;
}

std::optional<int64_t> Cfi::depth_at(uint64_t address) const {
  const std::optional<Row> row = row_at(address);
  return row ? row->depth : std::nullopt;
}

}  // namespace harness::stack
