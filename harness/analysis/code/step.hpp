#pragma once

#include <cstdint>

#include "harness/analysis/code/region.hpp"

namespace harness::code {

/// What an instruction does to the general registers, as far as it can help to form the target of a
/// branch. Registers have the numbers of their encoding.
struct Step {
  static constexpr uint8_t kPc = 32;  ///< as the instruction reads it
  static constexpr uint8_t kNone = 33;

  enum class Op : uint8_t {
    Other,
    Sum,        ///< to = first + (second << shift) + number
    Load,       ///< to = the `width` bytes at that sum
    TopHalf,    ///< to += number, which is ARM's MOVT
    TableJump,  ///< TBB, TBH
    Compare,    ///< of anything with `number`
    IfAbove,    ///< a branch on an unsigned comparison: the last one, or with register `first`
    IfNotAbove,
  };

  Op op = Op::Other;
  uint8_t to = kNone;
  uint8_t first = kNone;
  uint8_t second = kNone;
  uint8_t shift = 0;
  uint8_t width = 0;
  bool is_signed = false;  ///< a Load extends the sign, or a Sum that of `second`
  uint64_t number = 0;
  uint64_t writes = 0;  ///< a bit for each other register that it overwrites
  uint64_t doubts = 0;  ///< and for each that it may change, or restores on the way out

  static constexpr uint64_t mask(uint32_t reg) { return uint64_t{1} << reg; }
  static Step other(uint64_t writes, uint64_t doubts = 0) {
    return {.writes = writes, .doubts = doubts};
  }
  static Step sum(uint32_t to, uint32_t first, uint64_t number, uint32_t second = kNone,
                  uint32_t shift = 0) {
    return {.op = Op::Sum,
            .to = static_cast<uint8_t>(to),
            .first = static_cast<uint8_t>(first),
            .second = static_cast<uint8_t>(second),
            .shift = static_cast<uint8_t>(shift),
            .number = number};
  }
  static Step constant(uint32_t to, uint64_t number) { return sum(to, kNone, number); }
  static Step jump(uint32_t reg) { return sum(kPc, reg, 0); }
  static Step compare(uint64_t number) { return {.op = Op::Compare, .number = number}; }

  /// For the condition field of an ARM or AArch64 branch.
  static Step arm_branch(uint32_t condition) {
    return {.op = condition == 8 ? Op::IfAbove : condition == 9 ? Op::IfNotAbove : Op::Other};
  }

  /// The load from the address that this Sum gives.
  [[nodiscard]] Step load(uint32_t bytes, bool extends_sign = false) const {
    Step step = *this;
    step.op = Op::Load;
    step.width = static_cast<uint8_t>(bytes);
    step.is_signed = extends_sign;
    return step;
  }

  [[nodiscard]] Step also_writing(uint64_t registers) const {
    Step step = *this;
    step.writes |= registers;
    return step;
  }
};

Step x86_step(const Piece& instruction);
Step aarch64_step(const Piece& instruction);
Step arm_step(const Piece& instruction);
Step thumb_step(const Piece& instruction);
Step riscv_step(const Piece& instruction);

}  // namespace harness::code
