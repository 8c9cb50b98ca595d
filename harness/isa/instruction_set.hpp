#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

namespace harness {

/// Where a whole program or machine is meant, Arm stands for ARM and Thumb together.
enum class InstructionSet : uint8_t { X86_64, Aarch64, Arm, Thumb, Riscv64 };

namespace isa {

/// A general register, by its number in the encoding.
using Register = uint8_t;
inline constexpr Register kRegisters = 32;
/// The program counter. ARM's r15 is always reported as this.
inline constexpr Register kPc = 32;
/// An absent operand or a zero register: it reads as 0, and ignores what is written.
inline constexpr Register kNoRegister = 33;

/// A bit for each register, including kPc.
using RegisterSet = uint64_t;
constexpr RegisterSet mask(unsigned reg) {
  return RegisterSet{1} << reg & ~(RegisterSet{1} << kNoRegister);
}

/// The facts about an instruction set, and about its calling convention on Linux and bare metal.
struct Architecture {
  InstructionSet set;
  uint16_t elf_machine;
  unsigned bits;       ///< of an address
  unsigned alignment;  ///< instructions start at multiples of this

  Register stack_pointer;
  Register link;  ///< kNoRegister if a call pushes its return address
  RegisterSet frame_pointers;
  RegisterSet callee_saved;
  std::span<const Register> arguments;
  unsigned red_zone = 0;  ///< the bytes below the stack pointer that a function may use

  /// DWARF's numbers for the stack pointer and the return address.
  uint8_t dwarf_stack_pointer;
  uint8_t dwarf_return_address;
  /// The letters after `$` in the symbols that mark code and data.
  std::string_view mapping_symbols;
};

const Architecture& architecture(InstructionSet set);

/// The instruction set of an ELF header's `e_machine`; Arm for both of ARM's.
std::optional<InstructionSet> set_of_machine(uint16_t elf_machine);

/// The same, if the file is one whose code can be read.
template <typename Elf>
std::optional<InstructionSet> set_of_file(const Elf& elf) {
  const std::optional<InstructionSet> set = set_of_machine(elf.machine());
  return set && !elf.big_endian() && elf.bits() == architecture(*set).bits ? set : std::nullopt;
}

constexpr bool is_arm32(InstructionSet set) {
  return set == InstructionSet::Arm || set == InstructionSet::Thumb;
}

}  // namespace isa
}  // namespace harness
