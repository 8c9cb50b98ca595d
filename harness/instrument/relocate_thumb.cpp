// Encodings: the ARMv7-A Architecture Reference Manual, "Thumb instruction set encoding".

#include <array>
#include <bit>

#include "harness/instrument/relocator.hpp"

namespace harness::instrument {
namespace {

using Kind = isa::Transfer::Kind;

constexpr uint32_t kLr = 14;
constexpr uint32_t kPc = 15;
constexpr uint32_t kAlways = 14;
constexpr uint64_t kAhead = 4;  ///< of its instruction, the PC reads

/// An instruction with a destination, and 12 bits of an immediate in the usual three fields.
void put_immediate(Code& code, uint32_t first, uint32_t reg, uint64_t value) {
  code.put_halves(first | slice(value, 11, 11) << 10U,
                  slice(value, 10, 8) << 12U | reg << 8U | slice(value, 7, 0));
}

void load_constant(Code& code, uint32_t reg, uint64_t value) {
  put_immediate(code, 0xf240 | slice(value, 15, 12), reg, value);         // MOVW
  put_immediate(code, 0xf2c0 | slice(value, 31, 28), reg, value >> 16U);  // MOVT
}

void add_register(Code& code, uint32_t destination, uint32_t source) {
  code.put16(0x4400 | slice(destination, 3, 3) << 7U | source << 3U | slice(destination, 2, 0));
}

void load_address(Code& code, uint32_t reg, uint64_t address) {
  load_constant(code, reg, address - (code.here() + 8 + kAhead));
  add_register(code, reg, kPc);
}

void add_constant(Code& code, uint32_t reg, uint64_t value) {
  put_immediate(code, 0xf200 | reg, reg, slice(value, 7, 0));  // ADDW
  for (unsigned low = 8; low < 32; low += 8) {
    const uint32_t part = slice(value, low + 7, low) << low;
    if (part == 0) continue;
    const int rotation = std::countl_zero(part) + 8;
    put_immediate(code, 0xf100 | reg, reg,  // ADD.W
                  static_cast<uint32_t>(rotation) << 7U | slice(std::rotl(part, rotation), 6, 0));
  }
}

/// B.W or BL; false if the target is beyond their reach.
bool put_branch(Code& code, uint32_t second, uint64_t target) {
  const uint64_t distance = target - (code.here() + kAhead);
  if (!fits(distance, 25)) return false;
  const uint32_t sign = slice(distance, 24, 24);
  const uint32_t j1 = slice(distance, 23, 23) ^ sign ^ 1U;
  const uint32_t j2 = slice(distance, 22, 22) ^ sign ^ 1U;
  code.put_halves(0xf000 | sign << 10U | slice(distance, 21, 12),
                  second | j1 << 13U | j2 << 11U | slice(distance, 11, 1));
  return true;
}

void jump(Code& code, uint64_t target, Scratch scratch) {
  if (put_branch(code, 0x9000, target)) return;
  load_constant(code, require(scratch), target - (code.here() + 8 + kAhead));
  add_register(code, kPc, require(scratch));
}

/// `target` has the Thumb bit.
void call_by_register(Code& code, uint64_t target) {
  load_address(code, kLr, target);
  code.put16(0x4780 | kLr << 3U);  // BLX
}

void call(Code& code, uint64_t target) {
  if (!put_branch(code, 0xd000, target)) call_by_register(code, target + 1);
}

/// What literals and ADR are relative to.
uint64_t aligned_pc(const Original& instruction) {
  return (instruction.address + kAhead) & ~uint64_t{3};
}

void move_narrow(Code& code, const Original& instruction) {
  const uint32_t half = instruction.word();
  const bool loads = slice(half, 15, 11) == 0b01001;
  if (loads || slice(half, 15, 11) == 0b10100) {  // LDR, ADR
    const uint32_t reg = slice(half, 10, 8);
    load_address(code, reg, aligned_pc(instruction) + slice(half, 7, 0) * 4);
    if (loads) code.put16(0x6800 | reg << 3U | reg);
    return;
  }
  if ((half & 0xfd78U) != 0x4478) refuse_to_move(instruction);  // all but ADD and MOV of the PC
  const uint64_t moved_by = code.here() - instruction.address;
  code.put16(half);
  add_constant(code, slice(half, 7, 7) << 3U | slice(half, 2, 0), -moved_by);
}

void move_wide(Code& code, const Original& instruction) {
  const uint32_t first = slice(instruction.word(), 15, 0);
  const uint32_t second = slice(instruction.word(), 31, 16);
  const uint32_t loaded = slice(second, 15, 12);
  const uint64_t pc = aligned_pc(instruction);
  if ((first & 0xfbffU) == 0xf20f || (first & 0xfbffU) == 0xf2af) {  // ADR
    const uint32_t offset =
        slice(first, 10, 10) << 11U | slice(second, 14, 12) << 8U | slice(second, 7, 0);
    load_address(code, slice(second, 11, 8), slice(first, 7, 7) != 0 ? pc - offset : pc + offset);
  } else if ((first & 0xfe1fU) == 0xf81f) {  // LDR and its narrower forms
    if (loaded == kPc) return;               // PLD and PLI are only hints
    const uint32_t offset = slice(second, 11, 0);
    load_address(code, loaded, slice(first, 7, 7) != 0 ? pc + offset : pc - offset);
    code.put_halves((first & 0xfff0U) | 0x80U | loaded, loaded << 12U);
  } else if ((first & 0xff7fU) == 0xe95f) {  // LDRD
    load_address(code, loaded, pc);
    code.put_halves((first & 0xfff0U) | loaded, second);
  } else if ((first & 0xff3fU) == 0xed1f) {  // VLDR, by way of r0
    code.put16(0xb401);                      // PUSH
    load_address(code, 0, pc);
    code.put_halves(first & 0xfff0U, second);
    code.put16(0xbc01);  // POP
  } else {
    refuse_to_move(instruction);
  }
}

void move_unconditionally(Code& code, const Original& instruction, Scratch scratch) {
  const isa::Transfer& transfer = instruction.transfer;
  if (transfer.target) {
    if (transfer.kind == Kind::Jump) return jump(code, *transfer.target, scratch);
    return transfer.switches_mode ? call_by_register(code, *transfer.target)
                                  : call(code, *transfer.target);
  }
  if (transfer.kind != Kind::None || instruction.mentions("sp") != 0) refuse_to_move(instruction);
  return instruction.bytes.size() == 2 ? move_narrow(code, instruction)
                                       : move_wide(code, instruction);
}

/// A branch that is taken when the instruction would do nothing, over `size` bytes.
uint32_t skip(const Original& instruction, std::optional<uint32_t> governing, size_t size) {
  const uint32_t word = instruction.word();
  const uint32_t distance = slice(size - 2, 8, 1);
  if (!governing && slice(word, 15, 12) == 0xb) {  // CBZ, CBNZ
    return ((word & 0xfd07U) ^ 0x0800U) | distance << 3U;
  }
  const uint32_t own = instruction.bytes.size() == 2 ? slice(word, 11, 8) : slice(word, 9, 6);
  return 0xd000 | (governing.value_or(own) ^ 1U) << 8U | distance;
}

void move(Code& code, const Original& instruction, std::optional<uint32_t> governing,
          Scratch scratch) {
  const bool reads_pc = instruction.mentions("pc") != 0 || instruction.text.starts_with("adr");
  if (!instruction.transfer.target && (!reads_pc || instruction.transfer.kind == Kind::Return)) {
    // It stays in an IT block, outside which most narrow instructions would set the flags.
    if (governing) code.put16(0xbf08 | *governing << 4U);
    return code.append(instruction.bytes);
  }
  if (governing.value_or(kAlways) == kAlways && !instruction.transfer.conditional) {
    return move_unconditionally(code, instruction, scratch);
  }
  Code taken(code.here() + 2);
  move_unconditionally(taken, instruction, scratch);
  if (taken.bytes().empty()) return;
  code.put16(skip(instruction, governing, taken.bytes().size()));
  code.append(taken.bytes());
}

void relocate(Code& code, std::span<const Original> run, Scratch scratch) {
  uint32_t state = 0;  // the manual's ITSTATE
  for (const Original& instruction : run) {
    if (instruction.governs != 0) {
      state = slice(instruction.word(), 7, 0);
    } else if (slice(state, 3, 0) == 0) {
      move(code, instruction, std::nullopt, scratch);
    } else {
      move(code, instruction, slice(state, 7, 4), scratch);
      state = (state & 0xe0U) | slice(state, 3, 0) << 1U;
    }
  }
}

/// A linker's veneer may overwrite it at any call.
constexpr std::array<Temporary, 1> kTemporaries = {{{12, "r12"}}};
constexpr Relocator kRelocator = {kTemporaries, jump, call, relocate, load_address};

}  // namespace

const Relocator& thumb_relocator() { return kRelocator; }

}  // namespace harness::instrument
