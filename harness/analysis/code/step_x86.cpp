// Encodings: Intel's Software Developer's Manual, volume 2, chapter 2 and appendix A.

#include "harness/analysis/code/step.hpp"
#include "harness/isa/bits.hpp"

namespace harness::code {
namespace {

using isa::bit;
using isa::field;

constexpr uint64_t kAll = UINT64_MAX;
constexpr uint32_t kRsp = 4;

uint64_t signed_number(std::span<const uint8_t> bytes) {
  if (bytes.size() > 4) return number_in(bytes, bytes.size()).value_or(0);
  if (bytes.empty()) return 0;
  return isa::displace(0, isa::little_endian(bytes), static_cast<unsigned>(8 * bytes.size()));
}

struct Operands {
  uint32_t reg = 0;
  std::optional<uint32_t> other;  ///< the second register, if it is not memory
  Step address;                   ///< of the memory, as a Sum to `reg`

  [[nodiscard]] uint64_t other_mask() const { return other ? Step::mask(*other) : 0; }

  /// `reg` becomes the other operand.
  [[nodiscard]] Step move(uint32_t width, bool is_signed) const {
    if (other) return Step::sum(reg, *other, 0);
    return address.first == kRsp ? Step::other(Step::mask(reg)) : address.load(width, is_signed);
  }
};

/// `bytes` run from ModRM to the end of the displacement.
Operands operands_of(std::span<const uint8_t> bytes, uint32_t rex) {
  const uint32_t modrm = bytes[0];
  const uint32_t mode = field(modrm, 7, 6);
  const uint32_t reg = field(modrm, 5, 3) | bit(rex, 2) << 3U;
  uint32_t base = field(modrm, 2, 0) | bit(rex, 0) << 3U;
  if (mode == 3) return {reg, base};
  if (field(modrm, 2, 0) != 4) {
    if (mode == 0 && field(modrm, 2, 0) == 5) base = Step::kPc;
    return {reg, std::nullopt, Step::sum(reg, base, signed_number(bytes.subspan(1)))};
  }
  const uint32_t sib = bytes[1];
  const uint32_t index = field(sib, 5, 3) | bit(rex, 1) << 3U;
  base = mode == 0 && field(sib, 2, 0) == 5 ? Step::kNone : field(sib, 2, 0) | bit(rex, 0) << 3U;
  return {reg, std::nullopt,
          Step::sum(reg, base, signed_number(bytes.subspan(2)), index == kRsp ? Step::kNone : index,
                    field(sib, 7, 6))};
}

Step with_operands(uint32_t opcode, const Operands& operands, uint64_t immediate, bool wide) {
  const uint32_t extension = operands.reg & 7U;
  const std::optional<uint32_t> other = operands.other;
  switch (opcode) {
    case 0x01:
      return other ? Step::sum(*other, *other, 0, operands.reg) : Step{};
    case 0x03:
      if (other) return Step::sum(operands.reg, operands.reg, 0, *other);
      break;
    case 0x63:
      return operands.move(4, true);
    case 0x80:
    case 0x81:
    case 0x83:
      return extension == 7 ? Step::compare(immediate) : Step::other(operands.other_mask());
    case 0x89:
      return other ? Step::sum(*other, operands.reg, 0) : Step{};
    case 0x8b:
      return operands.move(wide ? 8 : 4, false);
    case 0x8d:
      return operands.address;
    case 0xff: {
      if (extension != 2 && extension != 4) return Step::other(operands.other_mask());
      Step step = other ? Step::jump(*other) : operands.address.load(8);
      step.to = Step::kPc;
      return step;
    }
    default:
      break;
  }
  // The arithmetic of the first rows: bit 1 says which operand is written, and CMP writes none.
  if (opcode >= 0x38) return {};
  return Step::other(bit(opcode, 1) != 0 ? Step::mask(operands.reg) : operands.other_mask());
}

Step escaped(std::span<const uint8_t> code, uint32_t rex) {
  const uint32_t opcode = code[1];
  if (opcode == 0x87) return {.op = Step::Op::IfAbove};
  if (opcode == 0x86) return {.op = Step::Op::IfNotAbove};
  const bool extends = (opcode & 0xf6U) == 0xb6;  // MOVZX, MOVSX
  if (!extends && (opcode & 0xf0U) != 0x40) return Step::other(0, kAll);
  const Operands operands = operands_of(code.subspan(2), rex);
  if (extends && !operands.other) return operands.move(1 + bit(opcode, 0), bit(opcode, 3) != 0);
  return Step::other(Step::mask(operands.reg));
}

}  // namespace

Step x86_step(const Piece& instruction) {
  const X86Layout layout = x86_layout(instruction.bytes);
  const std::span<const uint8_t> code = instruction.bytes.subspan(layout.opcode);
  const uint32_t opcode = code[0];
  if (opcode == 0x0f) return escaped(code, layout.rex);
  if (opcode == 0x77) return {.op = Step::Op::IfAbove};
  if (opcode == 0x76) return {.op = Step::Op::IfNotAbove};
  const uint64_t immediate = signed_number(code.last(layout.immediate));
  if (opcode == 0x3c || opcode == 0x3d) return Step::compare(immediate);
  if ((opcode & 0xf8U) == 0xb8) {
    // No program is linked so low, and a small number would pass for the address of a table.
    constexpr uint64_t kLowestAddress = 0x10000;
    const uint32_t reg = field(opcode, 2, 0) | bit(layout.rex, 0) << 3U;
    return immediate < kLowestAddress ? Step::other(Step::mask(reg))
                                      : Step::constant(reg, immediate);
  }
  const bool known = (opcode < 0x40 && bit(opcode, 2) == 0) || opcode == 0x63 || opcode == 0xff ||
                     (opcode & 0xfcU) == 0x80 || opcode == 0x89 || opcode == 0x8b || opcode == 0x8d;
  if (!known) return Step::other(0, kAll);
  const Operands operands =
      operands_of(code.subspan(1, code.size() - 1 - layout.immediate), layout.rex);
  return with_operands(opcode, operands, immediate, bit(layout.rex, 3) != 0);
}

}  // namespace harness::code
