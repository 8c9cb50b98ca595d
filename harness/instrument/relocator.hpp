#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

#include "harness/instrument/code.hpp"
#include "harness/instrument/code_reader.hpp"

namespace harness::instrument {

/// A register that the calling convention leaves dead at a function's entry.
struct Temporary {
  uint32_t number = 0;
  std::string_view name;
  std::string_view narrow_name;  ///< of a part of it, if that has one
};

/// The register that a jump beyond a plain branch's reach may overwrite, if there is any.
using Scratch = std::optional<uint32_t>;

/// Writes position-independent code for one instruction set. It changes no flag, and no register
/// but the scratch one. Each function throws Unsafe for what it cannot do.
struct Relocator {
  std::span<const Temporary> temporaries;  ///< the best first

  void (*jump)(Code& code, uint64_t target, Scratch scratch);

  /// A call of code within 1 MiB.
  void (*call)(Code& code, uint64_t target);

  /// Code that does what a run of instructions does where it was linked, except that a call
  /// returns to the new code. The run holds the whole of any IT block.
  void (*relocate)(Code& code, std::span<const Original> run, Scratch scratch);

  /// Puts an address into a register. Null for x86-64 and RISC-V.
  void (*load_address)(Code& code, uint32_t reg, uint64_t address) = nullptr;
};

const Relocator& relocator_for(InstructionSet set);

const Relocator& x86_relocator();
const Relocator& aarch64_relocator();
const Relocator& arm_relocator();
const Relocator& thumb_relocator();
/// For a core with no wide branch, in firmware: its addresses are absolute.
const Relocator& thumb1_relocator();
const Relocator& riscv_relocator();

/// For the relocators: the register's number, and the refusal of an instruction.
uint32_t require(Scratch scratch);
[[noreturn]] void refuse_to_move(const Original& instruction);

}  // namespace harness::instrument
