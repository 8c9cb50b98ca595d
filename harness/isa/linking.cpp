#include "harness/isa/linking.hpp"

#include "harness/isa/bits.hpp"
#include "harness/isa/x86/decoder.hpp"

namespace harness::isa {

bool is_padding(InstructionSet set, std::span<const uint8_t> instruction) {
  if (set == InstructionSet::X86_64) return x86::is_padding(instruction);
  const uint32_t word = little_endian(instruction);
  // Before there was a NOP, ARM moved a register onto itself. 0xd4 is lld's trap.
  if (set == InstructionSet::Thumb) {
    return word == 0xbf00 || word == 0x46c0 || word == 0x8000f3af || word == 0xd4d4;
  }
  if (set == InstructionSet::Arm) {
    return word == 0xe320f000 || word == 0xe1a00000 || word == 0xd4d4d4d4;
  }
  if (set == InstructionSet::Aarch64) return word == 0xd503201f || word == 0xd4d4d4d4;
  return word == 0x13 || word == 1;
}

/// RISC-V's linker makes addresses relative to gp, which is x3.
AddressMask::AddressMask(InstructionSet set) : bases_(set == InstructionSet::Riscv64 ? 8 : 0) {}

uint32_t AddressMask::apply(const Instruction& instruction) {
  const uint32_t word = instruction.word();
  const bool is_aarch64 = instruction.set == InstructionSet::Aarch64;
  const bool is_narrow = instruction.bytes.size() == 2;
  if (instruction.operation == Operation::UpperBits) {
    bases_ |= 1U << (is_aarch64 ? field(word, 4, 0) : field(word, 11, 7));
    return word & (is_aarch64 ? 0x9f00001fU : is_narrow ? 0xef83U : 0xfffU);
  }
  if (is_narrow) return word;
  if (is_aarch64) return bit(bases_, field(word, 9, 5)) != 0 ? word & 0xffc003ffU : word;
  if (instruction.set == InstructionSet::Riscv64) {
    return bit(bases_, field(word, 19, 15)) != 0 ? word & 0x000ff07fU : word;
  }
  const bool is_half = instruction.operation == Operation::LowerHalf ||
                       instruction.operation == Operation::InsertHalf;
  if (!is_half) return word;
  return word & (instruction.set == InstructionSet::Arm ? 0xfff0f000U : 0x0f00fbf0U);
}

}  // namespace harness::isa
