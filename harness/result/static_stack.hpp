#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

/// The worst case of the stack, as a program's code gives it: see docs/reference/memory.md.
/// Functions have their mangled names, and a module is the base name of the program or of a
/// library.
namespace harness {

struct StaticFrame {
  std::string function;
  std::string module;
  /// What it holds while the next of the chain runs: 0 before a tail call. For the last, the most
  /// that it ever holds. x86's return address counts for the callee.
  uint64_t bytes = 0;
  uint64_t times = 1;  ///< more in a recursion whose depth the user has stated
  /// Of its call of the next in the chain; of its start if there is no such instruction.
  uint64_t address = 0;
  std::string file;
  uint32_t line = 0;
};

/// A reason why the stack may go deeper than was worked out.
struct StackHole {
  enum class Kind : uint8_t {
    Recursion,
    IndirectCall,
    Alloca,  ///< or an array of variable length
    UnresolvedImport,
    UnknownFrame,
    LazyBinding,  ///< one for each module, named by the first function that it concerns
  };
  static constexpr std::array<std::string_view, 6> kKindNames = {
      "recursion", "indirect call", "alloca", "unresolved import", "unknown frame", "lazy binding"};

  Kind kind = Kind::UnknownFrame;
  std::string function;
  std::string module;
  std::string import;  ///< what `function` calls, for UnresolvedImport and LazyBinding
  std::vector<std::string>
      cycle;  ///< of a Recursion: from `function` to the one that calls it again
};

inline std::string_view to_string(StackHole::Kind kind) {
  return StackHole::kKindNames.at(static_cast<size_t>(kind));
}

struct StackRoot {
  enum class Kind : uint8_t {
    Function,  ///< `main`, or one that the user named
    Entry,     ///< the program's entry point
    Handler,   ///< in a Cortex-M's vector table; without what the core itself pushes
  };
  static constexpr std::array<std::string_view, 3> kKindNames = {"function", "entry", "handler"};

  Kind kind = Kind::Function;
  std::string function;
  uint64_t bytes = 0;              ///< the sum of bytes * times over the chain
  std::vector<StaticFrame> chain;  ///< from the root down
  std::vector<StackHole> holes;    ///< nearest first; with any, `bytes` is a lower bound
};

inline std::string_view to_string(StackRoot::Kind kind) {
  return StackRoot::kKindNames.at(static_cast<size_t>(kind));
}

struct StaticStack {
  /// The user's functions, or else `main` if there is one; then the entry point; then each handler
  /// once. The first is the one to show beside an observed peak.
  std::vector<StackRoot> roots;
  bool lacks_handlers = false;  ///< it is firmware, and no vector table was found in it
};

}  // namespace harness
