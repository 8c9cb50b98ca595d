// Encodings: the Arm Architecture Reference Manual for A-profile, "A64 instruction set encoding".

#include "harness/analysis/code/step.hpp"
#include "harness/isa/bits.hpp"

namespace harness::code {
namespace {

using isa::bit;
using isa::displace;
using isa::field;

constexpr uint32_t kSpOrZero = 31;

Step access(uint64_t address, uint32_t word) {
  const uint32_t target = field(word, 4, 0);
  const uint32_t base = field(word, 9, 5);
  const uint32_t size = field(word, 31, 30);
  const bool general = bit(word, 26) == 0;
  if ((word & 0x3b000000U) == 0x18000000) {  // LDR (literal)
    const Step literal = Step::constant(general ? target : Step::kNone,
                                        displace(address, field(word, 23, 5) << 2U, 21));
    if (size == 3) return {};
    return general && size == 2 ? literal.load(4, true) : literal.load(4U << size);
  }
  if (general && field(word, 23, 22) != 0 && base != kSpOrZero) {
    const bool is_signed = bit(word, 23) != 0;
    if ((word & 0x3b000000U) == 0x39000000) {  // with an offset
      return Step::sum(target, base, field(word, 21, 10) << size).load(1U << size, is_signed);
    }
    if ((word & 0x3b200c00U) == 0x38200800) {  // with an index
      return Step::sum(target, base, 0, field(word, 20, 16), bit(word, 12) * size)
          .load(1U << size, is_signed);
    }
  }
  if ((word & 0x3bc00000U) == 0x39000000) return {};  // a plain store
  return Step::other(0, Step::mask(target) | Step::mask(base) | Step::mask(field(word, 14, 10)) |
                            Step::mask(field(word, 20, 16)));
}

}  // namespace

Step aarch64_step(const Piece& instruction) {
  const uint32_t word = isa::little_endian(instruction.bytes);
  const uint64_t address = instruction.address;
  const uint32_t to = field(word, 4, 0);
  const uint32_t first = field(word, 9, 5);
  const uint32_t second = field(word, 20, 16);
  if ((word & 0x0a000000U) == 0x08000000) return access(address, word);
  if (field(word, 31, 24) == 0x54) return Step::arm_branch(field(word, 3, 0));
  if (field(word, 31, 25) == 0b1101011) return Step::jump(first);
  if (field(word, 28, 26) == 0b101) {  // the other branches, and system instructions
    return Step::other(field(word, 31, 21) == 0x6a9 ? Step::mask(to) : 0);  // MRS
  }
  if ((word & 0x7fc0001fU) == 0x7100001f) return Step::compare(field(word, 21, 10));
  if (to == kSpOrZero) return {};
  if (field(word, 28, 24) == 0b10000) {  // ADR, ADRP
    const uint64_t offset = displace(0, field(word, 23, 5) << 2U | field(word, 30, 29), 21);
    return Step::constant(
        to, bit(word, 31) != 0 ? (address & ~uint64_t{0xfff}) + (offset << 12U) : address + offset);
  }
  if (field(word, 31, 22) == 0x244) return Step::sum(to, first, field(word, 21, 10));  // ADD
  if ((word & 0xffe0ffe0U) == 0xaa0003e0) return Step::sum(to, second, 0);             // MOV
  if (field(word, 31, 21) == 0x458) return Step::sum(to, first, 0, second, field(word, 15, 10));
  if (field(word, 31, 21) == 0x459) {  // ADD (extended register)
    Step step = Step::sum(to, first, 0, second, field(word, 12, 10));
    step.is_signed = bit(word, 15) != 0;
    return step;
  }
  const bool floating = field(word, 27, 25) == 0b111;
  return floating ? Step::other(0, Step::mask(to)) : Step::other(Step::mask(to));
}

}  // namespace harness::code
