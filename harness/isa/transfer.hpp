#pragma once

#include <cstdint>
#include <optional>
#include <span>

#include "harness/isa/instruction_set.hpp"

/// Just enough instruction decoding to tell how control leaves a block.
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

/// Bytes that are cut short, or of another length than the instruction set has, decode as None.
Transfer decode_x86(const RawInstruction& instruction);
Transfer decode_aarch64(const RawInstruction& instruction);
Transfer decode_arm(const RawInstruction& instruction);
Transfer decode_thumb(const RawInstruction& instruction);
Transfer decode_riscv(const RawInstruction& instruction);

/// Whether a halfword is the first of a 32-bit Thumb instruction.
inline bool starts_wide_thumb(uint32_t halfword) { return halfword >= 0xe800; }

/// The number of instructions that a Thumb IT instruction governs; 0 for any other.
unsigned it_length(std::span<const uint8_t> bytes);

}  // namespace harness::isa
