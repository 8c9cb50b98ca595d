#pragma once

#include <cstdint>
#include <optional>
#include <span>

namespace harness::isa {

/// The parts of an x86-64 instruction. Those of the ModRM byte mean nothing if the opcode has none.
struct X86Fields {
  unsigned map = 0;  ///< 0 for one byte; 1 for 0F, 2 for 0F 38, 3 for 0F 3A
  unsigned opcode = 0;
  unsigned repeat = 0;  ///< F2, F3 or 0
  bool has_rex = false;
  bool is_vex = false;     ///< or EVEX
  bool is_wide = false;    ///< REX.W
  bool is_narrow = false;  ///< 66
  bool has_segment = false;

  unsigned opcode_register = 0;  ///< in the opcode's lowest bits
  unsigned extension = 0;        ///< of the opcode, in the ModRM byte
  unsigned reg = 0;
  unsigned third = 0;            ///< VEX.vvvv
  std::optional<unsigned> rm;    ///< if that operand is a register
  std::optional<unsigned> base;  ///< if its address is just this 64-bit register plus a constant
  std::optional<unsigned> indexed_base;  ///< if an index is added to those
  int64_t displacement = 0;

  std::span<const uint8_t> after_opcode;
  std::span<const uint8_t> after_operand;
};

/// `bytes` are one whole instruction. Absent if they hold no opcode.
std::optional<X86Fields> split_x86(std::span<const uint8_t> bytes);

/// Whether the opcode has a ModRM byte, and is no hint that ignores it.
bool uses_operand(const X86Fields& fields);

/// Up to eight bytes as a signed little-endian number; 0 for any more.
int64_t signed_number(std::span<const uint8_t> bytes);

}  // namespace harness::isa
