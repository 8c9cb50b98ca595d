// Encodings: the Arm Architecture Reference Manual for A-profile, "A64 instruction set encoding".

#include <array>

#include "harness/instrument/relocator.hpp"

namespace harness::instrument {
namespace {

constexpr uint32_t kIp0 = 16;
constexpr uint32_t kLr = 30;

void load_address(Code& code, uint32_t reg, uint64_t address) {
  const uint64_t pages = (address >> 12U) - (code.here() >> 12U);
  if (!fits(pages, 21)) throw Unsafe(kOutOfReach);
  code.put32(0x90000000 | slice(pages, 1, 0) << 29U | slice(pages, 20, 2) << 5U | reg);  // ADRP
  code.put32(0x91000000 | slice(address, 11, 0) << 10U | reg << 5U | reg);               // ADD
}

void jump(Code& code, uint64_t target, Scratch scratch) {
  const uint64_t distance = target - code.here();
  if (fits(distance, 28)) return code.put32(0x14000000 | slice(distance, 27, 2));  // B
  load_address(code, require(scratch), target);
  code.put32(0xd61f0000 | require(scratch) << 5U);  // BR
}

void call(Code& code, uint64_t target) {
  const uint64_t distance = target - code.here();
  if (fits(distance, 28)) return code.put32(0x94000000 | slice(distance, 27, 2));  // BL
  load_address(code, kLr, target);
  code.put32(0xd63f0000 | kLr << 5U);  // BLR
}

/// The opposite branch, over a jump.
void move_conditional(Code& code, uint32_t word, uint64_t target, Scratch scratch) {
  const bool on_flags = slice(word, 31, 24) == 0x54;
  if (on_flags && slice(word, 3, 1) == 7) return jump(code, target, scratch);  // B.AL, B.NV
  Code taken(code.here() + 4);
  jump(taken, target, scratch);
  const uint32_t distance_mask = slice(word, 30, 25) == 0b011011 ? 0x0007ffe0 : 0x00ffffe0;
  const uint32_t opposite = word ^ (on_flags ? 1U : 1U << 24U);
  code.put32((opposite & ~distance_mask) | (taken.bytes().size() / 4 + 1) << 5U);
  code.append(taken.bytes());
}

void move_literal_load(Code& code, const Instruction& load, uint64_t address) {
  constexpr std::array<uint32_t, 3> kInteger = {0xb9400000, 0xf9400000, 0xb9800000};  // W, X, SW
  constexpr std::array<uint32_t, 3> kVector = {0xbd400000, 0xfd400000, 0x3dc00000};   // S, D, Q
  const uint32_t form = slice(load.word(), 31, 30);
  const uint32_t reg = slice(load.word(), 4, 0);
  if (!load.memory.is_plain) {
    code.put32(0xf81f0fe0 | kIp0);  // STR [SP, #-16]!
    load_address(code, kIp0, address);
    code.put32(kVector[form] | kIp0 << 5U | reg);
    code.put32(0xf84107e0 | kIp0);  // LDR [SP], #16
  } else if (load.destination != isa::kNoRegister) {
    load_address(code, reg, address);
    code.put32(kInteger[form] | reg << 5U | reg);
  }
}

void move(Code& code, const Instruction& instruction, Scratch scratch) {
  const uint32_t word = instruction.word();
  const isa::Transfer& transfer = instruction.transfer;
  if (transfer.target) {
    if (transfer.conditional) return move_conditional(code, word, *transfer.target, scratch);
    if (transfer.kind == isa::Transfer::Kind::Call) return call(code, *transfer.target);
    return jump(code, *transfer.target, scratch);
  }
  const std::optional<uint64_t> address = instruction.relative_address();
  if (!address) return code.put32(word);
  if (instruction.memory.loads) return move_literal_load(code, instruction, *address);
  // ADR or ADRP. PRFM has no destination, and is only a hint.
  if (instruction.writes != 0) load_address(code, instruction.destination, *address);
}

/// A linker's veneer may overwrite these at any call.
constexpr std::array<isa::Register, 2> kTemporaries = {kIp0, 17};
constexpr Relocator kRelocator = {kTemporaries, jump, call, move, load_address};

}  // namespace

const Relocator& aarch64_relocator() { return kRelocator; }

}  // namespace harness::instrument
