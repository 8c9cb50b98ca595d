#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>

#include "harness/isa/bits.hpp"
#include "harness/isa/instruction_set.hpp"
#include "harness/isa/transfer.hpp"

/// The decoded form of an instruction, which is the same for every instruction set. It describes
/// the general registers, the flags, memory and the flow of control, and says nothing of
/// floating-point and vector registers. Decoding needs neither LLVM nor the heap.
namespace harness::isa {

enum class Operation : uint8_t {
  Other,  ///< the register sets, the flags, `memory` and `transfer` are all that is known

  // These compute `destination` from `first` and `second`. A move adds to kNoRegister. A computed
  // branch is an Add or a Load whose destination is kPc.
  Add,
  Subtract,
  ReverseSubtract,
  And,
  AndNot,
  Or,
  OrNot,
  InsertHalf,  ///< MOVT, MOVK: the immediate replaces the 16 bits of `first` at `second.amount`
  LowerHalf,   ///< ARM's MOVW: an Add, whose upper half a later InsertHalf may supply
  UpperBits,   ///< ADRP, AUIPC, LUI: an Add, whose low 12 bits a later instruction supplies

  /// Of `first` with `second`, for the flags or, on RISC-V, for the instruction's own branch.
  Compare,

  // Plain transfers between `memory` and registers of any kind.
  Load,  ///< `destination` is set if just one general register is loaded
  Store,
  LoadExclusive,
  StoreExclusive,
  Prefetch,
  TableBranch,  ///< TBB, TBH: it branches forward by twice the entry that it loads
  MemoryCopy,   ///< AArch64's CPY* and SET*, three of which copy or set any amount
  ZeroBlock,    ///< DC ZVA, which zeroes the block around an address

  Nop,
  Trap,            ///< it stops the program. ARM's BKPT does not, as semihosting uses it.
  IfThen,          ///< Thumb's IT; the immediate is its first condition and its mask
  PredicateBlock,  ///< MVE's VPT and VPST
  Loop,            ///< Armv8.1-M's WLS and LE, which count in LR as they branch
  SwitchStack,     ///< it names another stack pointer or processor mode, such as `msr psp`
  WriteControl,    ///< ARM's `msr CPSR_c` from a register: the mode and the masks of interrupts
};

/// In the order of ARM's encoding, so that the lowest bit negates. A comparison of `a` with `b`
/// is Above if `a` is the greater as an unsigned number.
enum class Condition : uint8_t {
  Equal,
  NotEqual,
  AboveOrEqual,
  Below,
  Negative,
  NotNegative,
  Overflow,
  NoOverflow,
  Above,
  BelowOrEqual,
  GreaterOrEqual,
  Less,
  Greater,
  LessOrEqual,
  Always,
  Other,  ///< such as a test of one bit, or of x86's parity
};

/// Bits of `flags_read` and `flags_written`. The first four are in the order of ARM's NZCV.
enum Flag : uint8_t {
  OverflowFlag = 1,
  CarryFlag = 2,
  ZeroFlag = 4,
  SignFlag = 8,
  ParityFlag = 16,
  AdjustFlag = 32,
};

enum class Shift : uint8_t { Left, Right, Other };

/// The value `reg`, extended and then shifted, plus `immediate`.
struct Operand {
  Register reg = kNoRegister;
  uint8_t width = 0;  ///< the number of its low bytes that count; 0 for all
  bool is_signed = false;
  Shift shift = Shift::Left;  ///< Right is logical; after Other the value is unknown
  uint8_t amount = 0;
  int64_t immediate = 0;
};

/// An instruction's access to memory, at `base` plus `offset`. A transfer of several registers
/// starts there and goes upwards. For x86's push, pop, call and ret it is the access to the stack,
/// unless they name another operand in memory.
struct Memory {
  bool loads = false;
  bool stores = false;
  /// It moves general registers, and always accesses just this address unless it is skipped.
  bool is_plain = false;
  bool is_signed = false;    ///< a load extends the sign
  bool has_segment = false;  ///< x86 adds the base of FS or GS
  /// The real offset has the same sign and may be smaller, as with a compressed one of AVX-512.
  bool is_offset_a_bound = false;
  uint16_t size = 0;  ///< in bytes; 0 if it is not known
  Register base = kNoRegister;
  Operand offset;
};

/// An addition to a register beside the main result: the update of a base, or of x86's stack
/// pointer. A register that changes by an amount that Operand cannot express is only in `writes`.
struct Writeback {
  Register reg = kNoRegister;
  Operand step;
};

struct Instruction {
  uint64_t address = 0;
  std::span<const uint8_t> bytes;  ///< empty if they were cut short, or are known to be invalid
  InstructionSet set = InstructionSet::X86_64;

  Operation operation = Operation::Other;
  Condition condition = Condition::Always;  ///< under which it takes effect, or branches
  bool is_in_it_block = false;
  Transfer transfer;

  Register destination = kNoRegister;
  Register first = kNoRegister;
  Operand second;
  /// The number of low bytes that it computes or compares; 0 for the whole register. A result of
  /// four bytes is extended, and any narrower one leaves the register unknown.
  uint8_t width = 0;
  bool is_signed = false;

  Memory memory;
  Writeback writeback;

  /// All the general registers, including those named above. kPc is in `reads` if the instruction
  /// names it or addresses relative to it, and never in `writes`. Where the encoding is not known
  /// in detail, both may have too many. A call's effect on registers is not included.
  RegisterSet reads = 0;
  RegisterSet writes = 0;
  uint8_t flags_read = 0;
  uint8_t flags_written = 0;  ///< all that it may change

  /// What kPc reads as in this instruction, after any rounding to a word or a page.
  uint64_t pc = 0;
  /// Where in `bytes` an x86 memory operand has a 32-bit displacement; 0 if it has none.
  uint8_t displacement_at = 0;

  [[nodiscard]] uint64_t end() const { return address + bytes.size(); }
  /// The first four bytes, or all if there are fewer.
  [[nodiscard]] uint32_t word() const {
    return little_endian(bytes.first(std::min<size_t>(bytes.size(), 4)));
  }
  [[nodiscard]] bool may_be_skipped() const { return condition != Condition::Always; }
  [[nodiscard]] bool uses(Register reg) const { return ((reads | writes) & mask(reg)) != 0; }
  [[nodiscard]] bool reads_pc() const { return (reads & mask(kPc)) != 0; }

  /// The address that it accesses or computes, if that is at a fixed distance from the PC.
  [[nodiscard]] std::optional<uint64_t> relative_address() const;
};

/// Decodes the instruction at the start of `bytes`, which may go on after it. Thumb is decoded as
/// if it were outside an IT block.
Instruction decode(InstructionSet set, uint64_t address, std::span<const uint8_t> bytes);

/// Follows Thumb's IT blocks through instructions that come in a row.
class ItBlock {
 public:
  /// Gives `instruction` the condition of the block, if it is in one.
  void apply(Instruction& instruction);

  /// Whether the next instruction is in a block.
  [[nodiscard]] bool is_open() const { return (state_ & 0xfU) != 0; }

 private:
  uint8_t state_ = 0;  // the manual's ITSTATE
};

}  // namespace harness::isa
