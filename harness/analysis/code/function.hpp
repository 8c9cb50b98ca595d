#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "harness/binary/unwind_index.hpp"
#include "harness/isa/instruction.hpp"

/// What the code of an ELF file consists of; docs/reference/size.md has the rules. Addresses are
/// those of link time without ARM's Thumb bit; in an object they are offsets in a section. Views
/// point into the ElfFile.
namespace harness::code {

struct Function {
  enum class Kind : uint8_t {
    Plain,
    Cold,      ///< unlikely blocks of `parent`
    Stub,      ///< an entry of a procedure linkage table
    Veneer,    ///< the linker's, for a branch that is too far or changes the instruction set
    Resolver,  ///< picks the implementation of a GNU IFUNC
  };

  std::string name;  ///< mangled, without a version; `puts@plt`; `sub_1f40` if it has none
  std::vector<std::string_view> aliases;  ///< its other names
  /// Those of them that seem to be other functions of the source, which had the same code.
  std::vector<std::string_view> folded;
  uint32_t section = 0;  ///< the section header's index; 0 in a file with none
  uint64_t start = 0;
  uint64_t end = 0;                             ///< no two functions overlap
  uint64_t padded_end = 0;                      ///< from `end` to here lies nothing but padding
  InstructionSet set = InstructionSet::X86_64;  ///< at its entry
  Kind kind = Kind::Plain;
  std::optional<size_t> parent;  ///< of a Cold piece
  std::optional<size_t> symbol;  ///< which of ElfFile's symbols gave the name
  bool guessed = false;          ///< no symbol says that it starts here
  bool overlaps = false;         ///< its symbol's size reaches into the next function
};

struct Counts {
  uint64_t instructions = 0;  ///< without padding
  uint64_t instruction_bytes = 0;
  uint64_t padding_instructions = 0;
  uint64_t padding_bytes = 0;  ///< those instructions, and zeros
  uint64_t data_bytes = 0;     ///< literal pools, jump tables and variables among the code
  uint64_t undecodable_bytes = 0;
  bool guessed = false;  ///< data was told from code without mapping symbols

  Counts& operator+=(const Counts& other) {
    instructions += other.instructions;
    instruction_bytes += other.instruction_bytes;
    padding_instructions += other.padding_instructions;
    padding_bytes += other.padding_bytes;
    data_bytes += other.data_bytes;
    undecodable_bytes += other.undecodable_bytes;
    guessed = guessed || other.guessed;
    return *this;
  }
};

/// As much of the decoded form as is worth keeping for every instruction of a file.
struct Instruction {
  uint64_t address = 0;
  std::span<const uint8_t> bytes;
  InstructionSet set = InstructionSet::X86_64;
  isa::Operation operation = isa::Operation::Other;
  /// It is conditional inside an IT block. Where a relocation or RISC-V's `auipc` gives the target,
  /// that is the target, or there is none if it lies in another section of an object.
  isa::Transfer transfer;

  [[nodiscard]] uint64_t end() const { return address + bytes.size(); }
  [[nodiscard]] bool is_nop_or_trap() const {
    return operation == isa::Operation::Nop || operation == isa::Operation::Trap;
  }
  [[nodiscard]] isa::Instruction decoded() const { return isa::decode(set, address, bytes); }
};

/// A way out of a function other than a return.
struct Call {
  enum class Kind : uint8_t {
    Call,
    Tail,         ///< a jump, also between a function and its cold piece
    FallThrough,  ///< the last instruction leads into the next function
  };
  enum class To : uint8_t {
    Function,  ///< `callee`, which may be a stub or a veneer that has a Tail of its own
    Import,    ///< `name`, which another file defines
    Ifunc,     ///< whatever the resolver `callee` picks: see Code::implementations()
    Pointer,   ///< an address in a register or in memory
    Nowhere,   ///< `target` is in no function, as with an undefined weak symbol
  };

  uint64_t site = 0;  ///< the address of the instruction
  Kind kind = Kind::Call;
  To to = To::Pointer;
  std::optional<size_t> callee;  ///< an index of Code::functions()
  uint64_t target = 0;           ///< in `callee`, but not always its start
  std::string_view name;         ///< of an Import
};

/// A computed branch that stays in the function or its cold piece.
struct Switch {
  uint64_t site = 0;
  std::vector<uint64_t> targets;  ///< sorted and unique; empty if the table could not be read
  bool guessed = false;  ///< the targets are all of the function's labels that any table holds
};

/// Each list is in the order of addresses.
struct Body {
  std::vector<Instruction> instructions;  ///< without data and the padding at the end
  std::vector<AddressRange> data;
  /// Each call and each jump is here or in `switches`, unless its target is in this function. A
  /// call of the function's own start is here; a call into its midst (Thumb-1's far jump) is not.
  std::vector<Call> calls;
  /// A call of libgcc's `__gnu_thumb1_case_*`, which does not return to its site, is in both lists.
  std::vector<Switch> switches;
  Counts counts;
};

}  // namespace harness::code
