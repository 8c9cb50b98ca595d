#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <optional>

#include "harness/isa/instruction.hpp"
#include "harness/isa/register_value.hpp"

/// Follows the stack pointer through code, in any instruction set.
namespace harness::isa {

/// What one instruction does to the stack pointer, and what it shows of it.
struct StackEffect {
  enum class Change : uint8_t {
    None,
    Add,    ///< of `amount`. x86's call and ret push and pop as any other instruction does.
    Align,  ///< down to a multiple of `amount`, after `added` has been added
    Grow,   ///< down by an amount that is known only at run time, as for alloca
    Set,    ///< to any other value: a saved one, or that of another stack
  };
  /// The instruction's first load, or its first store, is at this distance from the stack pointer
  /// as it was before the instruction. A transfer of several registers starts at the lowest
  /// address.
  struct Access {
    int64_t offset = 0;
    bool is_store = false;
  };

  Change change = Change::None;
  int64_t amount = 0;
  int64_t added = 0;         ///< only for Align: AArch64 makes and aligns a frame in one step
  bool conditional = false;  ///< the instruction may be skipped, by its condition or an IT

  /// Only for pushes, pops and plain transfers of general registers, which always access memory
  /// if they are not skipped.
  std::optional<Access> access;
};

/// Where the stack pointer is, as far as the code tells.
struct StackPosition {
  /// 0 for the stack pointer at the first instruction; otherwise what it was after the instruction
  /// that ends at this address, which moved it by an unknown amount.
  uint64_t origin = 0;
  int64_t offset = 0;

  bool operator==(const StackPosition&) const = default;
};

/// A place in the stack that an instruction names, other than by a push or a pop.
struct StackOperand {
  StackPosition position;
  bool is_exact = false;  ///< it is read or written just there
};

/// Decodes instructions that run in a row. It remembers the constants that they put into registers,
/// since large frames are made through one, and the copies of the stack pointer. Only the frame
/// pointer outlasts a call. It may be copied, to follow both ways of a branch.
class StackScanner {
 public:
  /// The 32-bit constant at an address in the code, if it can be read.
  using LiteralReader = std::function<std::optional<uint32_t>(uint64_t address)>;

  /// `literals` must outlive the scanner.
  StackScanner(InstructionSet set, const LiteralReader& literals);

  StackEffect next(const RawInstruction& raw);

  /// Unlike the effects, this finds its way back when a frame pointer undoes an alloca.
  [[nodiscard]] StackPosition position() const;
  /// For a caller that knows better.
  void move_to(StackPosition position);
  /// What the last instruction compared the stack pointer with: the end of a loop of probes.
  [[nodiscard]] std::optional<StackPosition> compared_with() const { return compared_with_; }
  /// That of the last instruction. It is worked out only where there is a red zone.
  [[nodiscard]] std::optional<StackOperand> operand() const { return operand_; }
  /// Where two ways meet: keeps of the other registers what both agree on. True if any was lost.
  bool meet(const StackScanner& other);

 private:
  [[nodiscard]] RegisterValue get(Register reg) const;
  [[nodiscard]] RegisterValue get(const Operand& operand) const;
  [[nodiscard]] std::optional<StackPosition> position_in(Register reg) const;
  [[nodiscard]] RegisterValue literal(const Instruction& load) const;
  [[nodiscard]] RegisterValue result_of(const Instruction& instruction) const;
  [[nodiscard]] RegisterSet clobbered_by(const Instruction& instruction) const;
  /// The effect follows from what is written to the stack pointer by the instruction before `end`.
  void set(Register reg, RegisterValue value, uint64_t end, StackEffect& effect);
  void note_comparison(const Instruction& instruction);
  void note_operand(const Instruction& instruction);

  const Architecture* architecture_;
  const LiteralReader* literals_;
  std::array<RegisterValue, kRegisters> registers_{};
  std::optional<StackPosition> compared_with_;
  std::optional<StackOperand> operand_;
  ItBlock it_block_;
};

}  // namespace harness::isa
