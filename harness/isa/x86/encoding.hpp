#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

#include "harness/isa/bits.hpp"
#include "harness/isa/instruction_set.hpp"

namespace harness::isa::x86 {

enum RegisterName : Register { Rax, Rcx, Rdx, Rbx, Rsp, Rbp, Rsi, Rdi, R10 = 10, R11 };

inline constexpr size_t kMaxLength = 15;

/// The fields of an x86-64 instruction, as in Intel's Software Developer's Manual, volume 2,
/// chapter 2. They follow from the structure of the opcode maps, so they are also right for
/// extensions that the table of opcodes does not know.
struct Encoding {
  enum Prefix : uint8_t {
    OperandSize = 1,  ///< 66
    AddressSize = 2,  ///< 67
    Repeat = 4,       ///< F2 or F3
    Fs = 8,
    Gs = 16,
    Rex = 32,
    Vex = 64,  ///< VEX, XOP or EVEX
    Evex = 128,
  };

  std::string_view bytes;  ///< empty if they are cut short, or are no instruction
  uint16_t opcode = 0;     ///< with the number of its map in the high byte: 0x1af for 0F AF
  uint8_t prefixes = 0;
  uint8_t mandatory_prefix = 0;  ///< as VEX.pp encodes it: 0 for none, then 66, F3 and F2
  uint8_t wrxb = 0;              ///< those four bits of REX, or of the prefix that replaces it
  uint8_t vvvv = 0;
  uint8_t evex_length = 0;  ///< L'L
  uint8_t modrm_at = 0;     ///< the offset of the ModRM byte; 0 if there is none
  uint8_t modrm = 0;
  uint8_t displacement_size = 0;
  uint8_t immediate_size = 0;

  [[nodiscard]] bool has(Prefix prefix) const { return (prefixes & prefix) != 0; }
  [[nodiscard]] uint8_t byte(size_t index) const { return static_cast<uint8_t>(bytes[index]); }

  /// In bytes, for an opcode that has operands of 2, 4 and 8.
  [[nodiscard]] uint8_t operand_size() const {
    return bit(wrxb, 3) != 0 ? 8 : has(OperandSize) ? 2 : 4;
  }

  /// The ModRM byte's reg field, as an extension of the opcode and as a register.
  [[nodiscard]] unsigned extension() const { return field(modrm, 5, 3); }
  [[nodiscard]] Register reg() const { return extend(extension(), 2); }
  /// The register of the ModRM byte's r/m field, if that names no memory.
  [[nodiscard]] Register rm() const { return extend(modrm, 0); }
  [[nodiscard]] Register opcode_register() const { return extend(opcode, 0); }

  [[nodiscard]] bool has_memory_operand() const { return modrm_at != 0 && modrm < 0xc0; }
  [[nodiscard]] bool is_rip_relative() const { return (modrm & 0xc7U) == 5; }

  /// The memory operand is at base + (index << scale) + displacement. The base may be kPc, and
  /// either register may be kNoRegister.
  struct Address {
    Register base = kNoRegister;
    Register index = kNoRegister;
    uint8_t scale = 0;
  };
  [[nodiscard]] Address address_registers() const;

  [[nodiscard]] size_t immediate_at() const { return bytes.size() - immediate_size; }
  [[nodiscard]] size_t displacement_at() const { return immediate_at() - displacement_size; }

  /// Both are sign-extended. A relative branch has its displacement as the immediate.
  [[nodiscard]] int64_t displacement() const {
    return number(displacement_at(), displacement_size);
  }
  [[nodiscard]] int64_t immediate() const { return number(immediate_at(), immediate_size); }

 private:
  [[nodiscard]] Register extend(unsigned low, unsigned rex_bit) const {
    return static_cast<Register>(bit(wrxb, rex_bit) << 3U | (low & 7U));
  }
  [[nodiscard]] int64_t number(size_t offset, size_t size) const;
};

/// Splits the instruction at the start of `bytes`, which may go on after it.
Encoding split(std::string_view bytes);
inline Encoding split(std::span<const uint8_t> bytes) {
  return split(std::string_view(reinterpret_cast<const char*>(bytes.data()), bytes.size()));
}

}  // namespace harness::isa::x86
