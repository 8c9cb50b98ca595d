#pragma once

#include <cstdint>
#include <string_view>

#include "harness/isa/x86/opcode_table.hpp"

namespace harness::native {

/// One of the application's instructions, classified by how it is translated.
struct AppInstruction : isa::x86::Encoding {
  enum class Kind : uint8_t {
    Plain,
    // These end a block.
    Jump,
    Conditional,
    Call,
    IndirectJump,
    IndirectCall,
    Return,
    Trap,  ///< nothing is expected to run after it
    // These are a block by themselves.
    Marker,  ///< it has the bytes of a region marker
    Repeated,
    SystemCall,
    Int80,
    Cpuid,
    Xgetbv,
    // These have no translation.
    Unknown,  ///< it is single-stepped at its own address
    UsesGs,
    Unsupported,
  };

  /// What it does with the flags that INC changes, which are all but the carry.
  enum class Flags : uint8_t { Keeps, Reads, Overwrites };

  /// Decodes the start of `code`, which lies at `at`. `bytes` is empty if it is no instruction.
  AppInstruction(uint64_t at, std::string_view code);

  uint64_t address = 0;
  uint64_t target = 0;  ///< of a direct branch, or the address of a RIP-relative operand
  isa::x86::OpcodeInfo info;
  Kind kind = Kind::Unknown;
  Flags flags = Flags::Reads;

  [[nodiscard]] uint64_t end() const { return address + bytes.size(); }
  [[nodiscard]] bool is_indirect() const {
    return kind >= Kind::IndirectJump && kind <= Kind::Return;
  }
  /// LOOP and JRCXZ, which have no long form and no opposite.
  [[nodiscard]] bool tests_rcx() const { return info.mnemonic() == isa::x86::Mnemonic::Loop; }
  [[nodiscard]] bool is_branch() const { return kind > Kind::Plain && kind < Kind::Trap; }
  [[nodiscard]] bool stands_alone() const { return kind > Kind::Trap; }
  [[nodiscard]] bool has_translation() const { return kind < Kind::Unknown; }

  /// False only if it certainly leaves alone that register, which is one of R8 to R15.
  [[nodiscard]] bool may_use(isa::Register high) const;

  /// False only if it certainly writes no memory.
  [[nodiscard]] bool may_store() const;
};

}  // namespace harness::native
