#pragma once

#include <cstdint>
#include <vector>

#include "harness/instrument/probes/parsed_function.hpp"

/// A jump through a pointer is a tail call, unless it is a `goto *` to a label of the function's
/// own.
namespace harness::instrument {

/// The words of a file's data and relocations that point into its code, in order.
std::vector<uint64_t> code_pointers(const ElfFile& elf);

/// Whether data, or the function's own code, has the address of an instruction after its first.
bool has_label_as_value(const ParsedFunction& parsed, const ElfFile& elf,
                        const std::vector<uint64_t>& pointers);

}  // namespace harness::instrument
