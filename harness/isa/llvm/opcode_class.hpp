#pragma once

#include <string_view>

#include "harness/isa/llvm/decoder.hpp"

namespace harness {

/// Whether `name` fits any of the patterns, which are separated by spaces. In a pattern, `*` stands
/// for any text and `?` for one character.
bool name_matches(std::string_view name, std::string_view patterns);

/// What LLVM says of an opcode.
struct OpcodeFacts {
  std::string_view name;
  bool may_load = false;
  bool may_store = false;
};

struct OpcodeClass {
  InstructionClass kind = InstructionClass::Other;  ///< unless it is a branch
  bool loads = false;
  bool stores = false;
};

/// `registers` are LLVM's names for its register operands, each after a space.
OpcodeClass classify(InstructionSet set, const OpcodeFacts& opcode, std::string_view registers);

/// Operands with which an opcode does no work of its class, and so is `Other`.
enum class Idle : uint8_t {
  Never,
  Always,
  OntoItself,
  SameSources,
  ZeroImmediate,
  ZeroDestination
};
Idle idle_form(InstructionSet set, std::string_view name);

}  // namespace harness
