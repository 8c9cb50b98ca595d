#pragma once

#include <cstdint>
#include <span>

#include "harness/isa/instruction.hpp"

/// What assemblers and linkers put into code: padding, and the parts of addresses.
namespace harness::isa {

/// Whether a whole instruction is one that they fill gaps with: a no-op or a trap.
bool is_padding(InstructionSet set, std::span<const uint8_t> instruction);

/// Clears the fields of instructions of 2 or 4 bytes that may hold a part of an address. Results
/// store hashes of what is left, so the rules must not change.
class AddressMask {
 public:
  explicit AddressMask(InstructionSet set);

  /// Takes the instructions of a function in the order of their addresses.
  uint32_t apply(const Instruction& instruction);

 private:
  uint32_t bases_;  // a bit for each register that was given the upper bits of an address
};

}  // namespace harness::isa
