#pragma once

#include <cstdint>

#include "harness/isa/x86/encoding.hpp"

namespace harness::isa::x86 {

/// The instructions that need more of a description than their operands and flags give.
enum class Mnemonic : uint8_t {
  Other,
  Alu,  ///< ADD, OR, ADC, SBB, AND, SUB, XOR and CMP
  Shift,
  Mov,
  Movzx,
  Movsx,
  Lea,
  Push,
  Pop,
  Enter,
  Leave,
  String,  ///< MOVS, CMPS, STOS, LODS and SCAS
  Prefetch,
  Nop,
  Trap,
  Int,
  Syscall,
  Cpuid,
  Xgetbv,
  Xbegin,
  Jcc,
  Loop,  ///< with JRCXZ, which also has only a short form
  Jmp,
  Call,
  Ret,
  Far,  ///< a far jump, call or return, IRET or SYSENTER
};

/// What an opcode does. Its operands are named after the fields that encode them.
struct OpcodeInfo {
  enum Property : uint64_t {
    // The r/m operand, which is memory or a general register.
    RmIn = 1U << 8U,
    RmOut = 1U << 9U,
    VectorRm = 1U << 10U,     ///< as a register it is not a general one
    VectorIndex = 1U << 11U,  ///< gathers and scatters
    // General registers in the other fields.
    RegIn = 1U << 12U,
    RegOut = 1U << 13U,
    RegInOpcode = 1U << 14U,
    RegIsRax = 1U << 15U,
    VvvvIn = 1U << 16U,
    VvvvOut = 1U << 17U,
    // Operands of one byte.
    Bytes = 1U << 18U,
    BytesIfEven = 1U << 19U,  ///< the opcode's lowest bit selects the size
    ByteRm = 1U << 20U,
    // Accesses that no ModRM byte names.
    Loads = 1U << 21U,
    Stores = 1U << 22U,
    /// A flag that it writes may keep its value, as after a shift by 0 or where it is undefined.
    MayKeepFlags = 1U << 23U,
    UsesGs = 1U << 24U,
  };

  /// The lowest byte is the Mnemonic. The four highest are sets of flags and implicit registers.
  uint64_t bits = 0;
  static constexpr unsigned kFlagsRead = 32;
  static constexpr unsigned kFlagsWritten = 40;
  static constexpr unsigned kImplicitReads = 48;
  static constexpr unsigned kImplicitWrites = 56;

  [[nodiscard]] Mnemonic mnemonic() const { return static_cast<Mnemonic>(byte_at(0)); }
  [[nodiscard]] bool has(Property property) const { return (bits & property) != 0; }
  [[nodiscard]] uint8_t flags_read() const { return byte_at(kFlagsRead); }
  [[nodiscard]] uint8_t flags_written() const { return byte_at(kFlagsWritten); }
  [[nodiscard]] RegisterSet implicit_reads() const { return byte_at(kImplicitReads); }
  [[nodiscard]] RegisterSet implicit_writes() const { return byte_at(kImplicitWrites); }

 private:
  [[nodiscard]] uint8_t byte_at(unsigned shift) const {
    return static_cast<uint8_t>(bits >> shift);
  }
};

/// An opcode that the table does not list is taken for a vector or x87 instruction that reads its
/// r/m operand, as most are.
OpcodeInfo look_up(const Encoding& encoding);

}  // namespace harness::isa::x86
