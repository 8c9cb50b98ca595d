#pragma once

#include <cstdint>
#include <string_view>

#include "harness/isa/code_buffer.hpp"

/// Writes x86-64 instructions that name an address by its distance. Each throws Unsafe if the
/// address is out of reach.
namespace harness::encoder::x86 {

void jump(Code& code, uint64_t target);
void call(Code& code, uint64_t target);

/// The conditional branch `bytes`, made to lead to `target`. The distance is the last four bytes.
/// LOOP and JRCXZ have no long form and no opposite, so two jumps follow them: one of two bytes
/// for when they are not taken, and one of five to the target.
void move_conditional(Code& code, std::string_view bytes, uint64_t target);

/// A branch to `target` that is taken when `bytes`, which is neither of those two, is not.
void move_opposite(Code& code, std::string_view bytes, uint64_t target);

/// The address that an instruction which ends at `end` names by the four bytes at `displacement`.
uint64_t rip_relative_address(std::string_view bytes, size_t displacement, uint64_t end);

/// That instruction, made to name `address` from where it is put.
void move_rip_relative(Code& code, std::string_view bytes, size_t displacement, uint64_t address);

}  // namespace harness::encoder::x86
