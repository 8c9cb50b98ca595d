#pragma once

// The few instructions that translated code adds. Only `increment` and `compare` change a flag.
// Encodings: Intel's Software Developer's Manual, volume 2, chapter 2.

#include <bit>
#include <cstdint>

#include "harness/isa/x86/encoder.hpp"

namespace harness::native {

namespace x86 = isa::x86;
using isa::CodeBuffer;
using isa::Register;
using enum x86::RegisterName;

class Assembler : public isa::CodeBuffer {
 public:
  using CodeBuffer::CodeBuffer;

  /// `field` is an offset in the thread's Context.
  void store(size_t field, Register from) { in_context(true, 0x89, from, kAbsolute, field); }
  void load(Register to, size_t field) { in_context(true, 0x8b, to, kAbsolute, field); }
  void increment(size_t field) { in_context(true, 0xff, 0, kAbsolute, field); }
  void store_number(size_t field, uint32_t number) {
    in_context(false, 0xc7, 0, kAbsolute, field);
    put32(number);
  }

  /// A store at `field` plus RCX words of 8 bytes, and one at `field` plus R10 words of 4.
  void store_at_rcx(size_t field, Register from) { in_context(true, 0x89, from, kRcxBy8, field); }
  void store_number_at_r10(size_t field, uint32_t number) {
    append("\x65\x42\xc7\x04\x95");
    put32(field);
    put32(number);
  }

  /// Asks for the cache line at `field` plus R10 words of 4 bytes, to write to it.
  void prefetch_at_r10(size_t field) {
    append("\x65\x42\x0f\x0d\x0c\x95");
    put32(field);
  }

  /// A store at the offset in the Context that `base` and the displacement add up to.
  void store_at(Register base, int64_t displacement, Register from) {
    put8(0x65);
    wide_with_operand(0x89, from, {.base = base}, displacement);
  }

  void load_address(Register to, const x86::Encoding::Address& address, int64_t displacement) {
    wide_with_operand(0x8d, to, address, displacement);
  }

  /// Writes the ModRM byte and what follows it. Either register of the address may be missing.
  void operand(unsigned reg, const x86::Encoding::Address& address, int64_t displacement) {
    const bool has_base = address.base != isa::kNoRegister;
    const bool is_short = has_base && isa::fits(static_cast<uint64_t>(displacement), 8);
    put8((is_short ? 0x44U : has_base ? 0x84U : 4U) | (reg & 7U) << 3U);
    put8(unsigned{address.scale} << 6U |
         (address.index != isa::kNoRegister ? address.index & 7U : 4U) << 3U |
         (has_base ? address.base & 7U : 5U));
    is_short ? put8(static_cast<uint64_t>(displacement))
             : put32(static_cast<uint64_t>(displacement));
  }

  void load_at_rcx(Register to, size_t field) { in_context(true, 0x8b, to, kRcxBy8, field); }
  void store_number_at_rcx(size_t field, uint32_t number) {
    in_context(true, 0xc7, 0, kRcxBy8, field);
    put32(number);
  }

  /// Sets the flags as for `reg` minus the word at `field`.
  void compare(Register reg, size_t field) { in_context(true, 0x3b, reg, kAbsolute, field); }

  void set(Register to, uint64_t value) {
    const bool is_wide = value > UINT32_MAX;
    if (is_wide || to >= 8) put8((is_wide ? 0x48U : 0x40U) | to >> 3U);
    put8(0xb8U | (to & 7U));
    is_wide ? put64(value) : put32(value);
  }

  /// Adds `other`, multiplied by 1, 2, 4 or 8, to `to`, which is not RSP, RBP, R12 or R13.
  void add(Register to, Register other, unsigned times = 1) {
    put8(0x48U | (to >> 3U) * 5U | (other >> 3U) * 2U);
    put8(0x8d);
    put8((to & 7U) << 3U | 4U);
    put8(static_cast<unsigned>(std::countr_zero(times)) << 6U | (other & 7U) << 3U | (to & 7U));
  }

  void add_small(Register to, int8_t amount) {
    put8(0x48U | (to >> 3U) * 5U);
    put8(0x8d);
    put8(0x40U | (to & 7U) * 9U);
    put8(static_cast<uint8_t>(amount));
  }

  /// Skips `bytes` if RCX is 0.
  void skip_if_rcx_is_zero(size_t bytes) { put16(0xe3U | bytes << 8U); }

  /// Decrements RCX, and skips `bytes` unless the result is 0.
  void count_down_and_skip(size_t bytes) { put16(0xe2U | bytes << 8U); }

  /// Jumps through the word of `table` that the low 16 bits of R11 choose. It overwrites RCX.
  void jump_by_r11(uint64_t table) {
    append("\x41\x0f\xb7\xcb\xff\x24\xcd");  // MOVZX ECX, R11W; JMP [table + 8 * RCX]
    put32(table);
  }

  void system_call() { put16(0x050f); }

  /// Writes a no-op of 1 to 3 bytes.
  void pad(size_t bytes) {
    while (bytes-- > 1) put8(0x66);
    put8(0x90);
  }

 private:
  // SIB bytes with no base register.
  static constexpr uint8_t kAbsolute = 0x25;
  static constexpr uint8_t kRcxBy8 = 0xcd;

  void wide_with_operand(uint8_t opcode, unsigned reg, const x86::Encoding::Address& address,
                         int64_t displacement) {
    static_assert((isa::kNoRegister & 8U) == 0);
    put8(0x48U | isa::bit(reg, 3) << 2U | isa::bit(address.index, 3) << 1U |
         isa::bit(address.base, 3));
    put8(opcode);
    operand(reg, address, displacement);
  }

  void in_context(bool is_wide, uint8_t opcode, unsigned reg, uint8_t sib, size_t field) {
    put8(0x65);
    if (is_wide) put8(0x48U | (reg >> 3U) << 2U);
    put8(opcode);
    put8((reg & 7U) << 3U | 4U);
    put8(sib);
    put32(field);
  }
};

}  // namespace harness::native
