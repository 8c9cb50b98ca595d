#include "harness/analysis/stack/idioms.hpp"

#include "harness/isa/bits.hpp"
#include "harness/isa/x86/fields.hpp"

namespace harness::stack {
namespace {

using isa::field;

uint32_t word_of(const code::Instruction& instruction) {
  return instruction.bytes.size() <= 4 ? isa::little_endian(instruction.bytes) : 0;
}

bool is_x86_filler(std::span<const uint8_t> bytes) {
  const std::optional<isa::X86Fields> fields = isa::split_x86(bytes);
  if (!fields || fields->is_vex) return false;
  const unsigned code = fields->opcode;
  if (fields->map == 1) return code == 0x1f || code == 0x0b;  // NOP, UD2
  return fields->map == 0 && (code == 0x90 || code == 0xcc || code == 0xf4);
}

}  // namespace

bool is_filler(const code::Instruction& instruction) {
  const uint32_t word = word_of(instruction);
  switch (instruction.set) {
    case InstructionSet::X86_64:
      return is_x86_filler(instruction.bytes);
    case InstructionSet::Aarch64:
      return word == 0xd503201f || word >> 16U == 0 || (word & 0xffe0001fU) == 0xd4200000;
    case InstructionSet::Arm:
      return word == 0xe320f000 || word == 0xe1a00000 || (word & 0xfff000f0U) == 0xe7f000f0;
    case InstructionSet::Thumb:
      return word == 0xbf00 || word == 0x46c0 || word == 0x8000f3af || word >> 8U == 0xde;
    case InstructionSet::Riscv64:
      break;
  }
  return word == 0x13 || word <= 1 || word == 0x9002 || word == 0x00100073;
}

bool writes_control_bits(const code::Instruction& instruction) {
  const uint32_t word = word_of(instruction);
  if (instruction.set == InstructionSet::Arm) return (word & 0x0ffffff0U) == 0x0121f000;
  return instruction.set == InstructionSet::Thumb && (word & 0xfffffff0U) == 0x8100f380;
}

bool is_linked_jump(std::span<const code::Instruction> instructions, size_t index) {
  return index > 0 && instructions[index].set == InstructionSet::Arm &&
         (word_of(instructions[index - 1]) & 0x0fffffffU) == 0x01a0e00f;
}

bool is_popped_return(std::span<const code::Instruction> instructions, size_t index) {
  const uint32_t jump = word_of(instructions[index]);
  if (instructions[index].set != InstructionSet::Thumb || (jump & ~0x38U) != 0x4700) return false;
  while (index-- > 0) {
    const uint32_t earlier = word_of(instructions[index]);
    if (earlier >> 7U != 0xb000 >> 7U) return earlier == (0xbc00U | 1U << field(jump, 5, 3));
  }
  return false;
}

bool calls_millicode(const code::Instruction& instruction) {
  constexpr uint32_t kT0 = 5;
  return instruction.set == InstructionSet::Riscv64 && instruction.bytes.size() == 4 &&
         instruction.transfer.kind == isa::Transfer::Kind::Call &&
         field(word_of(instruction), 11, 7) == kT0;
}

std::optional<StackOperand> stack_operand(const code::Instruction& instruction,
                                          const isa::StackScanner& scanner) {
  if (instruction.set != InstructionSet::X86_64) return std::nullopt;
  const std::optional<isa::X86Fields> fields = isa::split_x86(instruction.bytes);
  if (!fields || !isa::uses_operand(*fields) || fields->has_segment) return std::nullopt;
  const std::optional<unsigned> base = fields->base ? fields->base : fields->indexed_base;
  std::optional<isa::StackPosition> position = base ? scanner.position_in(*base) : std::nullopt;
  if (!position) return std::nullopt;
  // EVEX scales a short displacement by the size of the operand, which is at most 64.
  const bool is_scaled = instruction.bytes.front() == 0x62 && fields->displacement < 0 &&
                         fields->displacement >= INT8_MIN;
  position->offset += fields->displacement * (is_scaled ? 64 : 1);
  const bool is_lea = fields->map == 0 && fields->opcode == 0x8d;
  return StackOperand{*position, fields->base && !is_lea && !is_scaled};
}

}  // namespace harness::stack
