// Encodings: the Arm Architecture Reference Manual for A-profile, "A64 instruction set encoding".

#include <array>

#include "harness/instrument/emit/emitter.hpp"

namespace harness::instrument {
namespace {

constexpr uint32_t kIp0 = 16;
constexpr uint32_t kLr = 30;

void load_address(CodeBuffer& code, uint32_t reg, uint64_t address) {
  const uint64_t pages = (address >> 12U) - (code.here() >> 12U);
  if (!fits(pages, 21)) throw Unsafe(kOutOfReach);
  code.put32(0x90000000 | field(pages, 1, 0) << 29U | field(pages, 20, 2) << 5U | reg);  // ADRP
  code.put32(0x91000000 | field(address, 11, 0) << 10U | reg << 5U | reg);               // ADD
}

void jump(CodeBuffer& code, uint64_t target, Scratch scratch) {
  const uint64_t distance = target - code.here();
  if (fits(distance, 28)) return code.put32(0x14000000 | field(distance, 27, 2));  // B
  load_address(code, require(scratch), target);
  code.put32(0xd61f0000 | require(scratch) << 5U);  // BR
}

void call(CodeBuffer& code, uint64_t target) {
  const uint64_t distance = target - code.here();
  if (fits(distance, 28)) return code.put32(0x94000000 | field(distance, 27, 2));  // BL
  load_address(code, kLr, target);
  code.put32(0xd63f0000 | kLr << 5U);  // BLR
}

/// The opposite branch, over a jump.
void move_conditional(CodeBuffer& code, uint32_t word, uint64_t target, Scratch scratch) {
  const bool on_flags = field(word, 31, 24) == 0x54;
  if (on_flags && field(word, 3, 1) == 7) return jump(code, target, scratch);  // B.AL, B.NV
  CodeBuffer taken(code.here() + 4);
  jump(taken, target, scratch);
  const uint32_t distance_mask = field(word, 30, 25) == 0b011011 ? 0x0007ffe0 : 0x00ffffe0;
  const uint32_t opposite = word ^ (on_flags ? 1U : 1U << 24U);
  code.put32((opposite & ~distance_mask) | (taken.bytes().size() / 4 + 1) << 5U);
  code.append(taken.bytes());
}

void move_literal_load(CodeBuffer& code, const Instruction& load, uint64_t address) {
  constexpr std::array<uint32_t, 3> kInteger = {0xb9400000, 0xf9400000, 0xb9800000};  // W, X, SW
  constexpr std::array<uint32_t, 3> kVector = {0xbd400000, 0xfd400000, 0x3dc00000};   // S, D, Q
  const uint32_t form = field(load.word(), 31, 30);
  const uint32_t reg = field(load.word(), 4, 0);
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

void move(CodeBuffer& code, const Instruction& instruction, Scratch scratch) {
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

void springboard(CodeBuffer& code, uint64_t target) { jump(code, target, {}); }

void probe(CodeBuffer& code, uint32_t event, uint64_t stub) {
  code.put32(0xa9bf7be0);                               // STP x0, x30, [sp, #-16]!
  code.put32(0x52800000 | field(event, 15, 0) << 5U);   // MOVZ w0
  code.put32(0x72a00000 | field(event, 31, 16) << 5U);  // MOVK w0, LSL #16
  call(code, stub);
  code.put32(0xa8c17be0);  // LDP x0, x30, [sp], #16
}

void mark(CodeBuffer& code, uint64_t address) {
  code.put32(0xa9bf07e0);  // STP x0, x1, [sp, #-16]!
  load_address(code, 0, address);
  code.put32(0x52800021);  // MOVZ w1, #1
  code.put32(0x39000001);  // STRB w1, [x0]
  code.put32(0xa8c107e0);  // LDP x0, x1, [sp], #16
}

void move_call(CodeBuffer& code, const Instruction& call) {
  const uint32_t word = call.word();
  const bool is_plain_blr = (word & 0xfffffc1fU) == 0xd63f0000 && field(word, 9, 5) != kLr;
  if (!call.transfer.target && !is_plain_blr) refuse_to_move(call);
  load_address(code, kLr, call.end());
  if (call.transfer.target) return jump(code, *call.transfer.target, kIp0);
  code.put32(word & ~0x00200000U);  // BR
}

constexpr FrameCode kFrameCode = {
    .load = [](uint32_t reg, uint32_t offset) { return 0xf94003e0 | offset / 8 << 10U | reg; },
    .store = [](uint32_t reg, uint32_t offset) { return 0xf90003e0 | offset / 8 << 10U | reg; },
    .reserve = [](uint32_t size) { return 0xd10003ff | size << 10U; },
    .release = [](uint32_t size) { return 0x910003ff | size << 10U; },
    .leave = 0xd65f03c0};

}  // namespace

const Emitter kAarch64Emitter = {.temporaries = kTemporaries,
                                 .jump = jump,
                                 .call = call,
                                 .move = move,
                                 .frame = &kFrameCode,
                                 .springboard_size = 4,
                                 .hop_size = 4,
                                 .springboard = springboard,
                                 .probe = probe,
                                 .mark = mark,
                                 .move_call = move_call,
                                 .finish_call = move_call};

}  // namespace harness::instrument
