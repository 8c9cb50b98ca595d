// Encodings: the ARMv7-A Architecture Reference Manual, "ARM instruction set encoding".

#include <array>
#include <bit>

#include "harness/instrument/emit/emitter.hpp"

namespace harness::instrument {
namespace {

using Kind = isa::Transfer::Kind;
using isa::Operation;

constexpr uint32_t kSp = 13;
constexpr uint32_t kLr = 14;
constexpr uint32_t kPc = 15;
constexpr uint32_t kAlways = 14;
constexpr uint64_t kAhead = 8;  ///< of its instruction, the PC reads
constexpr uint32_t kIp = 12;
constexpr uint32_t kBx = 0xe12fff10;

void load_constant(CodeBuffer& code, uint32_t reg, uint64_t value) {
  code.put32(0xe3000000 | field(value, 15, 12) << 16U | reg << 12U | field(value, 11, 0));  // MOVW
  code.put32(0xe3400000 | field(value, 31, 28) << 16U | reg << 12U | field(value, 27, 16));
}

/// Sets `destination` to an address, by way of `reg`.
void load_address(CodeBuffer& code, uint32_t destination, uint32_t reg, uint64_t address) {
  load_constant(code, reg, address - (code.here() + 8 + kAhead));
  code.put32(0xe08f0000 | destination << 12U | reg);  // ADD destination, PC, reg
}

void add_constant(CodeBuffer& code, uint32_t reg, uint64_t value) {
  for (unsigned low = 0; low < 32; low += 8) {
    const uint32_t rotation = (32 - low) % 32 / 2;
    code.put32(0xe2800000 | reg << 16U | reg << 12U | rotation << 8U | field(value, low + 7, low));
  }
}

void jump(CodeBuffer& code, uint64_t target, Scratch scratch) {
  const uint64_t distance = target - (code.here() + kAhead);
  if (fits(distance, 26)) return code.put32(0xea000000 | field(distance, 25, 2));  // B
  load_address(code, kPc, require(scratch), target);
}

/// `target` has the Thumb bit.
void call(CodeBuffer& code, uint64_t target) {
  const uint64_t distance = target - (code.here() + kAhead);
  if (target % 2 == 0 && fits(distance, 26)) {
    return code.put32(0xeb000000 | field(distance, 25, 2));  // BL
  }
  load_address(code, kLr, kLr, target);
  code.put32(0xe12fff30 | kLr);  // BLX
}

/// ADD or SUB with the PC as its base, ADD with it unshifted as the other operand, or MOV of it.
bool adds_pc(const Instruction& instruction) {
  const isa::Operand& second = instruction.second;
  const bool base = instruction.first == isa::kPc;
  const bool other = second.reg == isa::kPc;
  if (instruction.flags_written != 0 || base == other) return false;
  if (other && (second.shift != isa::Shift::Left || second.amount != 0)) return false;
  return instruction.operation == Operation::Add ||
         (instruction.operation == Operation::Subtract && base);
}

/// Another register stands in for the PC: the one that is loaded, or one that is saved meanwhile.
void move_load(CodeBuffer& code, const Instruction& instruction, uint32_t word) {
  const bool borrows = instruction.destination == isa::kNoRegister ||
                       instruction.memory.offset.reg != isa::kNoRegister;
  const auto unused =
      static_cast<uint32_t>(std::countr_one(instruction.reads | instruction.writes));
  const uint32_t base = borrows ? unused : instruction.destination;
  if (base >= kSp) refuse_to_move(instruction);
  if (borrows) code.put32(0xe52d0004 | base << 12U);  // PUSH
  load_address(code, base, base, instruction.address + kAhead);
  code.put32((word & 0xfff0ffffU) | base << 16U);
  if (borrows) code.put32(0xe49d0004 | base << 12U);  // POP
}

void move_unconditionally(CodeBuffer& code, const Instruction& instruction, Scratch scratch) {
  const isa::Transfer& transfer = instruction.transfer;
  if (transfer.target) {
    if (transfer.kind == Kind::Jump) return jump(code, *transfer.target, scratch);
    return call(code, *transfer.target + (transfer.switches_mode ? 1 : 0));
  }
  if (instruction.operation == Operation::Prefetch) return;  // only a hint
  const uint32_t word = field(instruction.word(), 27, 0) | kAlways << 28U;
  if (transfer.kind != Kind::None || instruction.destination == isa::kPc || instruction.uses(kSp)) {
    refuse_to_move(instruction);
  }
  if (adds_pc(instruction)) {
    const uint64_t moved_by = code.here() - instruction.address;
    code.put32(word);
    return add_constant(code, instruction.destination, -moved_by);
  }
  if (instruction.operation != Operation::Load || instruction.memory.base != isa::kPc) {
    refuse_to_move(instruction);
  }
  move_load(code, instruction, word);
}

void move(CodeBuffer& code, const Instruction& instruction, Scratch scratch) {
  if (!instruction.transfer.target && !instruction.reads_pc())
    return code.append(instruction.bytes);
  const uint32_t condition = field(instruction.word(), 31, 28);
  if (condition >= kAlways) return move_unconditionally(code, instruction, scratch);
  CodeBuffer taken(code.here() + 4);
  move_unconditionally(taken, instruction, scratch);
  code.put32((condition ^ 1U) << 28U | 0x0a000000 | field(taken.bytes().size() - 4, 25, 2));  // B
  code.append(taken.bytes());
}

/// A linker's veneer may overwrite it at any call.
constexpr std::array<isa::Register, 1> kTemporaries = {12};

void springboard(CodeBuffer& code, uint64_t target) { jump(code, target, {}); }

void probe(CodeBuffer& code, uint32_t event, uint64_t stub) {
  code.put32(0xe92d4001);  // PUSH {r0, lr}
  load_constant(code, 0, event);
  call(code, stub);
  code.put32(0xe8bd4001);  // POP {r0, lr}
}

void mark(CodeBuffer& code, uint64_t address) {
  code.put32(0xe92d0003);  // PUSH {r0, r1}
  load_address(code, 0, 0, address);
  code.put32(0xe3a01001);  // MOV r1, #1
  code.put32(0xe5c01000);  // STRB r1, [r0]
  code.put32(0xe8bd0003);  // POP {r0, r1}
}

void move_call(CodeBuffer& code, const Instruction& call) {
  const isa::Transfer& transfer = call.transfer;
  const uint32_t reg = call.second.reg;
  if (!transfer.target && reg == kLr) refuse_to_move(call);
  load_address(code, kLr, kLr, call.end());
  if (!transfer.target) return code.put32(kBx | reg);
  if (!transfer.switches_mode) return jump(code, *transfer.target, kIp);
  load_address(code, kIp, kIp, *transfer.target + 1);
  code.put32(kBx | kIp);
}

constexpr FrameCode kFrameCode = {
    .load = [](uint32_t reg, uint32_t offset) { return 0xe59d0000 | reg << 12U | offset; },
    .store = [](uint32_t reg, uint32_t offset) { return 0xe58d0000 | reg << 12U | offset; },
    .reserve = [](uint32_t size) { return 0xe24dd000 | size; },
    .release = [](uint32_t size) { return 0xe28dd000 | size; },
    .leave = 0xe12fff1e};

}  // namespace

const Emitter kArmEmitter = {.temporaries = kTemporaries,
                             .jump = jump,
                             .call = call,
                             .move = move,
                             .frame = &kFrameCode,
                             .springboard_size = 4,
                             .hop_size = 4,
                             .springboard = springboard,
                             .probe = probe,
                             .mark = mark,
                             .move_call = move_call};

}  // namespace harness::instrument
