#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "harness/result/edge_profile.hpp"

/// Code as GNU's assembler and objdump see it, which owe nothing to LLVM.
namespace harness::test {

struct Toolchain {
  std::string triplet;
  std::vector<std::string> flags;
  InstructionSet set;
  std::string core;
};

/// For a name of a target, or "arm" for ARMv7 without Thumb.
Toolchain toolchain(const std::string& name);

struct Listed {
  std::string bytes;
  std::string mnemonic;
  std::string operands;
  bool one_word = false;  ///< printed as one 32-bit number, as ARM is and Thumb is not

  [[nodiscard]] std::span<const uint8_t> span() const {
    return {reinterpret_cast<const uint8_t*>(bytes.data()), bytes.size()};
  }
};

/// The instructions of an object file or an archive.
std::vector<Listed> disassemble(const Toolchain& tools, const std::string& path);

/// Statements are separated by semicolons.
std::vector<Listed> assemble(const Toolchain& tools, const std::string& source);

}  // namespace harness::test
