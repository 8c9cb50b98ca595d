#include "harness/binary/debug/definitions.hpp"

#include <algorithm>
#include <map>

#include "harness/binary/debug/entries.hpp"

namespace harness::dwarf {

bool locate(Dwarf_Die& die, DebugInfo::Definition& variable) {
  Dwarf_Attribute location;
  Dwarf_Block block;
  if (dwarf_formblock(dwarf_attr(&die, DW_AT_location, &location), &block) != 0 ||
      block.length == 0) {
    return false;
  }
  const uint8_t first = block.data[0];
  const bool is_indexed = first == DW_OP_addrx || first == DW_OP_GNU_addr_index;
  // Split DWARF keeps a thread-local variable's offset in the table of addresses too.
  const bool is_offset = first == DW_OP_constx || first == DW_OP_GNU_const_index;
  const bool is_direct = first == DW_OP_addr || first == DW_OP_const4u || first == DW_OP_const8u;
  Dwarf_Op* steps = nullptr;
  size_t count = 0;
  if (!(is_direct || is_indexed || is_offset) ||
      dwarf_getlocation(&location, &steps, &count) != 0 || count == 0 || count > 2) {
    return false;
  }
  variable.address = steps[0].number;
  Dwarf_Attribute indexed;
  if (!is_direct &&
      (dwarf_getlocation_attr(&location, steps, &indexed) != 0 ||
       (is_offset ? dwarf_formudata : dwarf_formaddr)(&indexed, &variable.address) != 0)) {
    return false;
  }
  if (count == 1) return first == DW_OP_addr || is_indexed;
  const uint8_t second = steps[1].atom;
  variable.per_thread = second == DW_OP_form_tls_address || second == DW_OP_GNU_push_tls_address;
  if (second == DW_OP_plus_uconst) variable.address += steps[1].number;  // Clang's merged globals
  return variable.per_thread || second == DW_OP_plus_uconst;
}

std::vector<DebugInfo::Definition::Inlined> inlined_in(Dwarf_Die& function, uint64_t low,
                                                       uint64_t high) {
  std::map<std::string_view, std::map<uint64_t, uint64_t>> ranges;
  auto visit = [&](Dwarf_Die& die) {
    const int tag = dwarf_tag(&die);
    if (tag != DW_TAG_inlined_subroutine) return tag == DW_TAG_lexical_block;
    const std::string_view symbol = symbol_of(die);
    for_each_range(die, [&](uint64_t start, uint64_t end) {
      if (symbol.empty() || start < low || end > high) return;
      uint64_t& known = ranges[symbol][start];
      known = std::max(known, end);
    });
    return true;
  };
  walk(function, visit);
  std::vector<DebugInfo::Definition::Inlined> list;
  for (const auto& [symbol, pieces] : ranges) {
    uint64_t size = 0;
    uint64_t reached = 0;
    for (const auto& [start, end] : pieces) {
      size += std::max(end, reached) - std::max(start, reached);
      reached = std::max(end, reached);
    }
    list.push_back({symbol, size});
  }
  return list;
}

void describe(Dwarf_Die& die, const SourcePath& unit, DebugInfo::Definition& definition) {
  Dwarf_Attribute attribute;
  definition.symbol = symbol_of(die);
  definition.unit = home_of(die, unit);
  definition.file =
      file_of(dwarf_attr_integrate(&die, DW_AT_decl_file, &attribute), definition.unit);
  definition.line = static_cast<uint32_t>(
      number_of(dwarf_attr_integrate(&die, DW_AT_decl_line, &attribute)).value_or(0));
}

void prefer_body(Dwarf_Die& unit, DebugInfo::Definition& function) {
  if (!function.file.name.ends_with(".h") || function.symbol.starts_with("_Z")) return;
  Dwarf_Line* const line = dwarf_getsrc_die(&unit, function.address);
  const std::string_view name = view(dwarf_linesrc(line, nullptr, nullptr));
  int number = 0;
  if (!name.ends_with(".c") || dwarf_lineno(line, &number) != 0) return;
  function.file.name = name;
  function.line = static_cast<uint32_t>(number);
}

void visit_inlined(Dwarf_Die& parent, const SourcePath& unit, std::vector<std::string_view>& around,
                   const std::function<void(const DebugInfo::InlinedCopy&)>& visit) {
  auto look = [&](Dwarf_Die& die) {
    const int tag = dwarf_tag(&die);
    if (tag != DW_TAG_inlined_subroutine) {
      return tag != DW_TAG_enumeration_type && tag != DW_TAG_call_site &&
             dwarf_hasattr(&die, DW_AT_declaration) == 0;
    }
    DebugInfo::Definition own;
    describe(die, unit, own);
    if (own.symbol.empty() || around.size() > kDeepest) return false;
    for_each_range(die, [&](uint64_t start, uint64_t end) {
      visit({start, end, own.symbol, own.file, own.line, around.empty() ? "" : around.back(),
             std::ranges::find(around, own.symbol) != around.end()});
    });
    around.push_back(own.symbol);
    visit_inlined(die, unit, around, visit);
    around.pop_back();
    return false;
  };
  walk(parent, look);
}

}  // namespace harness::dwarf
