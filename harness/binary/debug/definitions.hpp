#pragma once

#include <elfutils/libdw.h>

#include "harness/binary/debug/debug_info.hpp"

/// What an entry says of a function, a variable or an inlined call.
namespace harness::dwarf {

/// Sets the place of a variable that has a fixed one.
bool locate(Dwarf_Die& die, DebugInfo::Definition& variable);

/// A function that was inlined into itself, at any depth, is counted where it is outermost.
std::vector<DebugInfo::Definition::Inlined> inlined_in(Dwarf_Die& function, uint64_t low,
                                                       uint64_t high);

void describe(Dwarf_Die& die, const SourcePath& unit, DebugInfo::Definition& definition);

/// GCC gives a C function the place of its prototype if that is repeated after it.
void prefer_body(Dwarf_Die& unit, DebugInfo::Definition& function);

void visit_inlined(Dwarf_Die& parent, const SourcePath& unit, std::vector<std::string_view>& around,
                   const std::function<void(const DebugInfo::InlinedCopy&)>& visit);

}  // namespace harness::dwarf
