#pragma once

#include "backends/native/cache/app_instruction.hpp"
#include "backends/native/cache/assembler.hpp"

/// Other ways to write an instruction whose operand is relative to RIP, for when the cache lies
/// too far from that operand.
namespace harness::native {

/// Whether the instruction may be put at `place` with only its distance changed.
bool is_in_reach(const AppInstruction& instruction, uint64_t place);

/// Writes it with the address itself, if that is small enough. Returns whether it did.
bool move_absolute(Code& code, const AppInstruction& instruction);

/// A register that it does not use, and that `move_based` can have it take the address from.
Register free_base(const AppInstruction& instruction);
void move_based(Code& code, const AppInstruction& instruction, Register base);

/// The bytes of an instruction that loads R11 from the operand of a computed jump or call.
std::string load_of_operand(const AppInstruction& branch);

}  // namespace harness::native
