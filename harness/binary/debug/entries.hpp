#pragma once

#include <dwarf.h>
#include <elfutils/libdw.h>

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>

#include "harness/binary/debug/source_path.hpp"

/// Walking DWARF's entries and reading their attributes, with libdw.
namespace harness::dwarf {

constexpr int kDeepest = 200;  // of nested entries, which a damaged file may make endless

std::string_view view(const char* text);

std::optional<Dwarf_Word> number_of(Dwarf_Attribute* attribute);

std::string_view symbol_of(Dwarf_Die& die);

SourcePath path_of(Dwarf_Die& unit);

/// GCC's link-time optimiser makes units of its own, whose entries refer to those of the sources.
SourcePath home_of(Dwarf_Die die, const SourcePath& unit);

/// The file that an attribute numbers, in the table of the attribute's own unit.
SourcePath file_of(Dwarf_Attribute* attribute, const SourcePath& otherwise);

template <typename Visit>
void for_each_range(Dwarf_Die& die, Visit visit) {
  Dwarf_Addr base = 0;
  Dwarf_Addr start = 0;
  Dwarf_Addr end = 0;
  for (ptrdiff_t next = 0; (next = dwarf_ranges(&die, next, &base, &start, &end)) > 0;) {
    if (start < end) visit(start, end);
  }
}

/// Visits the entries below `parent`, and those below each for which `visit` returns true.
template <typename Visit>
void walk(Dwarf_Die& parent, Visit& visit, int depth = 0) {  // NOLINT(misc-no-recursion)
  Dwarf_Die die;
  if (depth > kDeepest || dwarf_child(&parent, &die) != 0) return;
  do {
    if (visit(die) && dwarf_haschildren(&die) > 0) walk(die, visit, depth + 1);
  } while (dwarf_siblingof(&die, &die) == 0);
}

/// Calls `visit(unit, entries)`; the two differ if the entries are in a `.dwo` file.
template <typename Visit>
void for_each_unit(Dwarf* dwarf, Visit visit) {
  Dwarf_Die unit;
  Dwarf_Die split;
  uint8_t type = 0;
  for (Dwarf_CU* each = nullptr;
       dwarf_get_units(dwarf, each, &each, nullptr, &type, &unit, &split) == 0;) {
    if (type == DW_UT_compile) visit(unit, unit);
    if (type == DW_UT_skeleton) visit(unit, split.addr != nullptr ? split : unit);
  }
}

}  // namespace harness::dwarf
