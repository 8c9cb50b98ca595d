#include "harness/isa/instruction_set.hpp"

#include <elf.h>

#include <array>

namespace harness::isa {
namespace {

constexpr std::array<Register, 6> kX86Arguments = {7, 6, 2, 1, 8, 9};
constexpr std::array<Register, 8> kAarch64Arguments = {0, 1, 2, 3, 4, 5, 6, 7};
constexpr std::array<Register, 4> kArmArguments = {0, 1, 2, 3};
constexpr std::array<Register, 8> kRiscvArguments = {10, 11, 12, 13, 14, 15, 16, 17};

constexpr Architecture arm32(InstructionSet set, unsigned alignment) {
  return {.set = set,
          .elf_machine = EM_ARM,
          .bits = 32,
          .alignment = alignment,
          .stack_pointer = 13,
          .link = 14,
          .frame_pointers = mask(7) | mask(11),
          .callee_saved = 0x0ff0,  // r4 to r11
          .arguments = kArmArguments,
          .dwarf_stack_pointer = 13,
          .dwarf_return_address = 14,
          .mapping_symbols = "atd"};
}

/// In the order of InstructionSet.
constexpr std::array<Architecture, 5> kArchitectures = {{
    {.set = InstructionSet::X86_64,
     .elf_machine = EM_X86_64,
     .bits = 64,
     .alignment = 1,
     .stack_pointer = 4,
     .link = kNoRegister,
     .frame_pointers = mask(5),
     .callee_saved = 0xf028,  // rbx, rbp, r12 to r15
     .arguments = kX86Arguments,
     .red_zone = 128,
     .dwarf_stack_pointer = 7,
     .dwarf_return_address = 16,
     .mapping_symbols = ""},
    {.set = InstructionSet::Aarch64,
     .elf_machine = EM_AARCH64,
     .bits = 64,
     .alignment = 4,
     .stack_pointer = 31,
     .link = 30,
     .frame_pointers = mask(29),
     .callee_saved = 0x3ff80000,  // x19 to x29
     .arguments = kAarch64Arguments,
     .dwarf_stack_pointer = 31,
     .dwarf_return_address = 30,
     .mapping_symbols = "xd"},
    arm32(InstructionSet::Arm, 4),
    arm32(InstructionSet::Thumb, 2),
    {.set = InstructionSet::Riscv64,
     .elf_machine = EM_RISCV,
     .bits = 64,
     .alignment = 2,
     .stack_pointer = 2,
     .link = 1,
     .frame_pointers = mask(8),
     .callee_saved = 0x0ffc0300,  // s0 to s11
     .arguments = kRiscvArguments,
     .dwarf_stack_pointer = 2,
     .dwarf_return_address = 1,
     .mapping_symbols = "xd"},
}};

}  // namespace

const Architecture& architecture(InstructionSet set) {
  return kArchitectures[static_cast<size_t>(set)];
}

std::optional<InstructionSet> set_of_machine(uint16_t elf_machine) {
  for (const Architecture& each : kArchitectures) {
    if (each.elf_machine == elf_machine) return each.set;
  }
  return std::nullopt;
}

}  // namespace harness::isa
