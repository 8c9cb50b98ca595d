#pragma once

#include <cstdint>
#include <string>

#include "harness/isa/code_buffer.hpp"
#include "harness/isa/x86/encoding.hpp"

/// Writes x86-64 instructions at other addresses than their own. A function that writes a relative
/// displacement throws Unsafe if the target is out of its reach.
namespace harness::isa::x86 {

void jump(CodeBuffer& code, uint64_t target);
void call(CodeBuffer& code, uint64_t target);

/// Writes the conditional branch with a new target, whose displacement is the last four bytes.
/// LOOP and JRCXZ have no long form and no opposite, so two jumps follow them: one of two bytes
/// for when they are not taken, and one of five to the target.
void move_conditional(CodeBuffer& code, const Encoding& branch, uint64_t target);

/// Writes a branch to `target` that is taken when the Jcc is not.
void move_opposite(CodeBuffer& code, const Encoding& branch, uint64_t target);

/// Writes an instruction that has a RIP-relative operand, so that the operand is at `address`.
void move_rip_relative(CodeBuffer& code, const Encoding& instruction, uint64_t address);

/// The same with absolute addressing. Returns false and writes nothing if that cannot be encoded.
bool move_absolute(CodeBuffer& code, const Encoding& instruction, uint64_t address);

/// The same with the address in `base`, which must be the register that `free_base` returns.
void move_based(CodeBuffer& code, const Encoding& instruction, Register base);
Register free_base(const Encoding& instruction);

/// An instruction that loads the target of an indirect jump or call into R11.
std::string load_target_into_r11(const Encoding& branch);

}  // namespace harness::isa::x86
