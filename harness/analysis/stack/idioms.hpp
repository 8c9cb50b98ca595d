#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>

#include "harness/analysis/code/function.hpp"
#include "harness/isa/stack_scanner.hpp"

/// Instructions that mean something else than they seem to.
namespace harness::stack {

/// Padding, or a trap.
bool is_filler(const code::Instruction& instruction);

/// Whether the jump at `index` follows `mov lr, pc`, which is how ARMv4 calls a pointer.
bool is_linked_jump(std::span<const code::Instruction> instructions, size_t index);

/// Whether the jump at `index` is to a register that was just popped, as in Thumb-1's returns.
bool is_popped_return(std::span<const code::Instruction> instructions, size_t index);

/// Whether it is a RISC-V call that links in t0, as that of `__riscv_save_N` does.
bool calls_millicode(const code::Instruction& instruction);

/// Whether it is `msr CPSR_c` from a register, which sets the mode and the masks of interrupts.
bool writes_control_bits(const code::Instruction& instruction);

struct StackOperand {
  isa::StackPosition position;
  bool is_exact = false;  ///< it is read or written just there
};

/// Where in the stack the memory operand of an x86 instruction lies, before the scanner takes it.
std::optional<StackOperand> stack_operand(const code::Instruction& instruction,
                                          const isa::StackScanner& scanner);

}  // namespace harness::stack
