// Encodings: the ARMv7-A Architecture Reference Manual, "ARM instruction set encoding".

#include <array>

#include "harness/instrument/relocator.hpp"

namespace harness::instrument {
namespace {

using Kind = isa::Transfer::Kind;

constexpr uint32_t kLr = 14;
constexpr uint32_t kPc = 15;
constexpr uint32_t kAlways = 14;
constexpr uint64_t kAhead = 8;  ///< of its instruction, the PC reads

void load_constant(Code& code, uint32_t reg, uint64_t value) {
  code.put32(0xe3000000 | slice(value, 15, 12) << 16U | reg << 12U | slice(value, 11, 0));  // MOVW
  code.put32(0xe3400000 | slice(value, 31, 28) << 16U | reg << 12U | slice(value, 27, 16));
}

/// Sets `destination` to an address, by way of `reg`.
void load_address(Code& code, uint32_t destination, uint32_t reg, uint64_t address) {
  load_constant(code, reg, address - (code.here() + 8 + kAhead));
  code.put32(0xe08f0000 | destination << 12U | reg);  // ADD destination, PC, reg
}

void add_constant(Code& code, uint32_t reg, uint64_t value) {
  for (unsigned low = 0; low < 32; low += 8) {
    const uint32_t rotation = (32 - low) % 32 / 2;
    code.put32(0xe2800000 | reg << 16U | reg << 12U | rotation << 8U | slice(value, low + 7, low));
  }
}

void jump(Code& code, uint64_t target, Scratch scratch) {
  const uint64_t distance = target - (code.here() + kAhead);
  if (fits(distance, 26)) return code.put32(0xea000000 | slice(distance, 25, 2));  // B
  load_address(code, kPc, require(scratch), target);
}

/// `target` has the Thumb bit.
void call(Code& code, uint64_t target) {
  const uint64_t distance = target - (code.here() + kAhead);
  if (target % 2 == 0 && fits(distance, 26)) {
    return code.put32(0xeb000000 | slice(distance, 25, 2));  // BL
  }
  load_address(code, kLr, kLr, target);
  code.put32(0xe12fff30 | kLr);  // BLX
}

/// ADD or SUB with the PC as its base, ADD with it unshifted as the other operand, or MOV of it.
bool adds_pc(uint32_t word) {
  const bool base = slice(word, 19, 16) == kPc;
  const bool other = slice(word, 25, 25) == 0 && slice(word, 11, 0) == kPc;
  const uint32_t operation = word & 0x0df00000U;
  if ((word & 0x02000010U) == 0x10 || (base && other)) return false;
  return (operation == 0x00800000 && (base || other)) || (operation == 0x00400000 && base) ||
         (operation == 0x01a00000 && other);
}

uint32_t unnamed_register(const Original& instruction) {
  uint32_t number = 0;
  while (instruction.mentions("r" + std::to_string(number)) != 0) ++number;
  return number;
}

/// Another register stands in for the PC: the one that is loaded, or one that is saved meanwhile.
void move_load(Code& code, const Original& instruction, uint32_t word) {
  const bool to_core = slice(word, 27, 26) != 3;
  const bool by_register = slice(word, 26, 26) != 0 ? slice(word, 25, 25) != 0  // LDR, LDRB
                                                    : slice(word, 22, 22) == 0;
  const bool borrows = !to_core || by_register;
  const uint32_t base = borrows ? unnamed_register(instruction) : slice(word, 15, 12);
  if (borrows) code.put32(0xe52d0004 | base << 12U);  // PUSH
  load_address(code, base, base, instruction.address + kAhead);
  code.put32((word & 0xfff0ffffU) | base << 16U);
  if (borrows) code.put32(0xe49d0004 | base << 12U);  // POP
}

void move_unconditionally(Code& code, const Original& instruction, Scratch scratch) {
  const isa::Transfer& transfer = instruction.transfer;
  if (transfer.target) {
    if (transfer.kind == Kind::Jump) return jump(code, *transfer.target, scratch);
    return call(code, *transfer.target + (transfer.switches_mode ? 1 : 0));
  }
  if (instruction.text.starts_with("pl")) return;  // PLD and PLI are only hints
  const uint32_t word = slice(instruction.word(), 27, 0) | kAlways << 28U;
  const uint32_t destination = slice(word, 15, 12);
  if (transfer.kind != Kind::None || instruction.mentions("sp") != 0) refuse_to_move(instruction);
  if (adds_pc(word) && destination != kPc) {
    const uint64_t moved_by = code.here() - instruction.address;
    code.put32(word);
    return add_constant(code, destination, -moved_by);
  }
  const bool loads = instruction.text.starts_with("ldr") || instruction.text.starts_with("vldr");
  if (!loads || slice(word, 19, 16) != kPc) refuse_to_move(instruction);
  move_load(code, instruction, word);
}

void move(Code& code, const Original& instruction, Scratch scratch) {
  const bool reads_pc = instruction.mentions("pc") != 0 || instruction.text.starts_with("adr");
  if (!instruction.transfer.target && (!reads_pc || instruction.transfer.kind == Kind::Return)) {
    return code.append(instruction.bytes);
  }
  const uint32_t condition = slice(instruction.word(), 31, 28);
  if (condition >= kAlways) return move_unconditionally(code, instruction, scratch);
  Code taken(code.here() + 4);
  move_unconditionally(taken, instruction, scratch);
  code.put32((condition ^ 1U) << 28U | 0x0a000000 | slice(taken.bytes().size() - 4, 25, 2));  // B
  code.append(taken.bytes());
}

void relocate(Code& code, std::span<const Original> run, Scratch scratch) {
  for (const Original& instruction : run) move(code, instruction, scratch);
}

/// A linker's veneer may overwrite it at any call.
constexpr std::array<Temporary, 1> kTemporaries = {{{12, "r12"}}};
constexpr Relocator kRelocator = {
    kTemporaries, jump, call, relocate,
    [](Code& code, uint32_t reg, uint64_t address) { load_address(code, reg, reg, address); }};

}  // namespace

const Relocator& arm_relocator() { return kRelocator; }

}  // namespace harness::instrument
