#pragma once

#include <cstdint>
#include <optional>
#include <span>

#include "harness/isa/instruction_set.hpp"

/// The part of the decoded form that tells how control leaves an instruction.
namespace harness::isa {

struct RawInstruction {
  uint64_t address = 0;
  std::span<const uint8_t> bytes;
};

struct Transfer {
  enum class Kind : uint8_t { None, SystemCall, Jump, Call, Return };

  Kind kind = Kind::None;
  bool conditional = false;
  bool switches_mode = false;      ///< between ARM and Thumb
  std::optional<uint64_t> target;  ///< absent if it comes from a register or memory
  bool leaves_exception = false;   ///< ERET and its like; a Cortex-M has no such instruction
  bool sleeps = false;             ///< WFI

  bool operator==(const Transfer&) const = default;
};

inline bool is_branch(const Transfer& transfer) { return transfer.kind >= Transfer::Kind::Jump; }

/// Whether the next instruction may run after this one, if every call returns.
inline bool continues(const Transfer& transfer) {
  return transfer.conditional ||
         (transfer.kind != Transfer::Kind::Jump && transfer.kind != Transfer::Kind::Return);
}

/// Bytes that are not just one whole instruction decode as None.
Transfer transfer_of(InstructionSet set, const RawInstruction& raw);

/// The number of instructions that a Thumb IT instruction governs; 0 for any other.
unsigned it_length(std::span<const uint8_t> bytes);

}  // namespace harness::isa
