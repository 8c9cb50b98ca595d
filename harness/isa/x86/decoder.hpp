#pragma once

#include <cstdint>
#include <span>

#include "harness/isa/instruction.hpp"

namespace harness::isa::x86 {

/// Decodes the start of `instruction.bytes`, and trims them to its length. They are left empty if
/// they are no instruction.
void decode(Instruction& instruction);

/// The memory accesses in one iteration of a `rep` string instruction; 0 for any other.
unsigned rep_accesses(std::span<const uint8_t> bytes);

/// Whether a whole instruction is one that assemblers and linkers pad with: a no-op or INT3.
bool is_padding(std::span<const uint8_t> bytes);

}  // namespace harness::isa::x86
