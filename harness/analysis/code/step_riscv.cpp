// Encodings: the RISC-V Instruction Set Manual, volume 1 (RV64I and "C").

#include "harness/analysis/code/step.hpp"
#include "harness/isa/bits.hpp"

namespace harness::code {
namespace {

using isa::bit;
using isa::displace;
using isa::field;

constexpr uint32_t kSp = 2;

uint32_t or_none(uint32_t reg) { return reg == 0 ? Step::kNone : reg; }

Step compressed(uint32_t half) {
  const uint32_t to = or_none(field(half, 11, 7));
  const uint32_t source = or_none(field(half, 6, 2));
  const uint32_t high = 8 + field(half, 9, 7);
  const uint32_t low = 8 + field(half, 4, 2);
  const uint32_t six_bits = bit(half, 12) << 5U | field(half, 6, 2);
  const uint32_t offset = field(half, 12, 10) << 3U | bit(half, 5) << 6U;
  switch (field(half, 1, 0) << 4U | field(half, 15, 13)) {  // the quadrant and the function
    case 0x00:                                              // C.ADDI4SPN
      return Step::other(Step::mask(low));
    case 0x02:  // C.LW
      return Step::sum(low, high, offset | bit(half, 6) << 2U).load(4, true);
    case 0x03:  // C.LD
      return Step::sum(low, high, offset | bit(half, 6) << 7U).load(8);
    case 0x10:  // C.ADDI
    case 0x11:  // C.ADDIW
      return Step::sum(to, to, displace(0, six_bits, 6));
    case 0x12:  // C.LI
      return Step::constant(to, displace(0, six_bits, 6));
    case 0x13:  // C.LUI
      return to == kSp ? Step{} : Step::constant(to, displace(0, six_bits << 12U, 18));
    case 0x14:  // arithmetic
      return Step::other(Step::mask(high));
    case 0x20:  // C.SLLI
      return Step::other(Step::mask(to));
    case 0x22:  // C.LWSP
    case 0x23:  // C.LDSP
      return Step::other(0, Step::mask(to));
    case 0x24:  // C.JR, C.JALR, C.MV, C.ADD
      if (source == Step::kNone) return Step::jump(to);
      return bit(half, 12) != 0 ? Step::sum(to, to, 0, source) : Step::sum(to, source, 0);
    default:
      return {};
  }
}

}  // namespace

Step riscv_step(const Piece& instruction) {
  const uint32_t word = isa::little_endian(instruction.bytes);
  if (instruction.bytes.size() == 2) return compressed(word);
  const uint32_t to = or_none(field(word, 11, 7));
  const uint32_t first = or_none(field(word, 19, 15));
  const uint32_t function = field(word, 14, 12);
  const uint64_t immediate = displace(0, field(word, 31, 20), 12);
  const uint64_t upper = displace(0, word & 0xfffff000U, 32);
  switch (field(word, 6, 0)) {
    case 0x03:  // loads
      if (first == kSp) return Step::other(0, Step::mask(to));
      return Step::sum(to, first, immediate).load(1U << (function & 3U), function < 4);
    case 0x13:  // ADDI
    case 0x1b:  // ADDIW
      if (function == 0) return Step::sum(to, first, immediate);
      break;
    case 0x17:  // AUIPC
      return Step::constant(to, instruction.address + upper);
    case 0x37:  // LUI
      return Step::constant(to, upper);
    case 0x33:  // ADD
      if (function != 0 || field(word, 31, 25) != 0) break;
      return Step::sum(to, first, 0, or_none(field(word, 24, 20)));
    case 0x63:  // BLTU and BGEU, with the limit first
      if (function < 6 || first == Step::kNone) return {};
      return {.op = function == 6 ? Step::Op::IfAbove : Step::Op::IfNotAbove,
              .first = static_cast<uint8_t>(first)};
    case 0x67:  // JALR
      return Step::sum(Step::kPc, first, immediate).also_writing(Step::mask(to));
    case 0x07:  // loads of floating-point registers, and stores
    case 0x23:
    case 0x27:
      return {};
    case 0x53:  // floating point, which may write either kind of register
      return Step::other(0, Step::mask(to));
    default:
      break;
  }
  return Step::other(Step::mask(to));
}

}  // namespace harness::code
