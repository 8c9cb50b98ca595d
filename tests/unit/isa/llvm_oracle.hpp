#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>

#include "harness/isa/instruction_set.hpp"

namespace harness::test {

/// What LLVM's tables say of an instruction. None of our own decoding goes into it.
struct LlvmView {
  std::string name;  ///< of the opcode, such as "t2LDRi12"
  size_t length = 0;
  bool is_predictable = true;
  bool branches = false;
  bool calls = false;
  bool writes_pc = false;  ///< as an operand of an ARM instruction that need not be a branch
  std::optional<uint64_t> target;
  bool loads = false;
  bool stores = false;
  /// It has effects that LLVM does not describe, for which it may claim to load and store.
  bool is_opaque = false;
  isa::RegisterSet reads = 0;
  isa::RegisterSet writes = 0;
  bool reads_flags = false;
  bool writes_flags = false;
};

class LlvmOracle {
 public:
  LlvmOracle(const std::string& triple, const std::string& features);
  ~LlvmOracle();

  /// Thumb is read as if it were outside an IT block.
  std::optional<LlvmView> view(uint64_t address, std::span<const uint8_t> bytes);

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace harness::test
