#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "harness/isa/transfer.hpp"

namespace harness::qemu {

/// A hexadecimal number, with or without "0x".
std::optional<uint64_t> parse_hex(std::string_view text);

/// What QEMU logs when it translates a block. The bytes come from its disassembly (`in_asm`). Where
/// instructions start comes from its intermediate code (`op`), because the disassembler does not
/// know every instruction that the translator does.
class Listing {
 public:
  void add_line(std::string_view line);

  /// They point into this object. Empty if the listing marked none.
  [[nodiscard]] std::vector<isa::RawInstruction> instructions() const;

 private:
  void add_disassembly(std::string_view columns);

  std::vector<uint8_t> bytes_;
  std::vector<uint64_t> starts_;
};

}  // namespace harness::qemu
