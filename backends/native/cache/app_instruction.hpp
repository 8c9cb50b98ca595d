#pragma once

#include <cstdint>
#include <string_view>

#include "harness/isa/length.hpp"

namespace harness::native {

/// What the translator needs to know of an instruction.
struct AppInstruction {
  enum class Kind : uint8_t {
    Plain,
    // These end a block.
    Jump,
    Conditional,
    Call,
    ComputedJump,
    ComputedCall,
    Return,
    Trap,  ///< nothing is expected to run after it
    // These are a block by themselves.
    Marker,  ///< it looks like one
    Repeated,
    SystemCall,
    OldSystemCall,  ///< INT 0x80
    AsksCpu,        ///< CPUID
    AsksState,      ///< XGETBV
    // These have no translation.
    Unknown,  ///< the CPU is to run it where it is
    UsesGs,
    Unsupported,
  };

  /// What it does with the flags that INC changes, which are all but the carry.
  enum class Flags : uint8_t { Keeps, Reads, Overwrites };

  uint64_t address = 0;
  std::string_view bytes;
  uint64_t target = 0;  ///< of a direct branch, or the address of an operand relative to RIP
  X86Layout layout;
  Kind kind = Kind::Unknown;
  Flags flags = Flags::Reads;
  bool is_rip_relative = false;

  [[nodiscard]] uint64_t end() const { return address + bytes.size(); }
  [[nodiscard]] uint8_t byte(size_t index) const { return static_cast<uint8_t>(bytes[index]); }
  [[nodiscard]] bool is_branch() const { return kind > Kind::Plain && kind < Kind::Trap; }
  [[nodiscard]] bool stands_alone() const { return kind > Kind::Trap; }
  [[nodiscard]] bool has_translation() const { return kind < Kind::Unknown; }
};

/// The instruction at the start of `code`. Its bytes are empty if there is none.
AppInstruction decode(uint64_t address, std::string_view code);

/// False only if the instruction certainly writes no memory.
bool may_store(const AppInstruction& instruction);

}  // namespace harness::native
