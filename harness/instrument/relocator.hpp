#pragma once

#include <cstdint>
#include <optional>
#include <span>

#include "harness/instrument/code.hpp"
#include "harness/instrument/code_reader.hpp"

namespace harness::instrument {

/// The register that a jump beyond a plain branch's reach may overwrite, if there is any.
using Scratch = std::optional<isa::Register>;

/// Writes position-independent code for one instruction set. It changes no flag, and no register
/// but the scratch one. Each function throws Unsafe for what it cannot do.
struct Relocator {
  /// The registers that the calling convention leaves dead at a function's entry, the best first.
  std::span<const isa::Register> temporaries;

  void (*jump)(Code& code, uint64_t target, Scratch scratch);

  /// A call of code within 1 MiB.
  void (*call)(Code& code, uint64_t target);

  /// Code that does what the instruction does where it was linked, except that a call returns to
  /// the new code.
  void (*move)(Code& code, const Instruction& instruction, Scratch scratch);

  /// Puts an address into a register. Null for x86-64 and RISC-V.
  void (*load_address)(Code& code, uint32_t reg, uint64_t address) = nullptr;

  void relocate(Code& code, std::span<const Instruction> run, Scratch scratch) const {
    for (const Instruction& instruction : run) move(code, instruction, scratch);
  }
};

const Relocator& relocator_for(InstructionSet set);

const Relocator& x86_relocator();
const Relocator& aarch64_relocator();
const Relocator& arm_relocator();
const Relocator& thumb_relocator();
/// For a core with no wide branch, in firmware: its addresses are absolute.
const Relocator& thumb1_relocator();
const Relocator& riscv_relocator();

/// A narrow Thumb branch over `size` bytes, which is taken when `instruction` would do nothing.
uint32_t thumb_skip(const Instruction& instruction, size_t size);

/// For the relocators: the register's number, and the refusal of an instruction.
uint32_t require(Scratch scratch);
[[noreturn]] void refuse_to_move(const Instruction& instruction);

}  // namespace harness::instrument
