// Encodings: the ARMv7-A Architecture Reference Manual, "Thumb instruction set encoding".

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
constexpr uint64_t kAhead = 4;  ///< of its instruction, the PC reads
constexpr uint32_t kIp = 12;
constexpr uint32_t kBx = 0x4700;

/// An instruction with a destination, and 12 bits of an immediate in the usual three fields.
void put_immediate(CodeBuffer& code, uint32_t first, uint32_t reg, uint64_t value) {
  code.put_halves(first | field(value, 11, 11) << 10U,
                  field(value, 10, 8) << 12U | reg << 8U | field(value, 7, 0));
}

void load_constant(CodeBuffer& code, uint32_t reg, uint64_t value) {
  put_immediate(code, 0xf240 | field(value, 15, 12), reg, value);         // MOVW
  put_immediate(code, 0xf2c0 | field(value, 31, 28), reg, value >> 16U);  // MOVT
}

void add_register(CodeBuffer& code, uint32_t destination, uint32_t source) {
  code.put16(0x4400 | field(destination, 3, 3) << 7U | source << 3U | field(destination, 2, 0));
}

void load_address(CodeBuffer& code, uint32_t reg, uint64_t address) {
  load_constant(code, reg, address - (code.here() + 8 + kAhead));
  add_register(code, reg, kPc);
}

void add_constant(CodeBuffer& code, uint32_t reg, uint64_t value) {
  put_immediate(code, 0xf200 | reg, reg, field(value, 7, 0));  // ADDW
  for (unsigned low = 8; low < 32; low += 8) {
    const uint32_t part = field(value, low + 7, low) << low;
    if (part == 0) continue;
    const int rotation = std::countl_zero(part) + 8;
    put_immediate(code, 0xf100 | reg, reg,  // ADD.W
                  static_cast<uint32_t>(rotation) << 7U | field(std::rotl(part, rotation), 6, 0));
  }
}

/// B.W or BL; false if the target is beyond their reach.
bool put_branch(CodeBuffer& code, uint32_t second, uint64_t target) {
  const uint64_t distance = target - (code.here() + kAhead);
  if (!fits(distance, 25)) return false;
  const uint32_t sign = field(distance, 24, 24);
  const uint32_t j1 = field(distance, 23, 23) ^ sign ^ 1U;
  const uint32_t j2 = field(distance, 22, 22) ^ sign ^ 1U;
  code.put_halves(0xf000 | sign << 10U | field(distance, 21, 12),
                  second | j1 << 13U | j2 << 11U | field(distance, 11, 1));
  return true;
}

void jump(CodeBuffer& code, uint64_t target, Scratch scratch) {
  if (put_branch(code, 0x9000, target)) return;
  load_constant(code, require(scratch), target - (code.here() + 8 + kAhead));
  add_register(code, kPc, require(scratch));
}

/// `target` has the Thumb bit.
void call_by_register(CodeBuffer& code, uint64_t target) {
  load_address(code, kLr, target);
  code.put16(0x4780 | kLr << 3U);  // BLX
}

void call(CodeBuffer& code, uint64_t target) {
  if (!put_branch(code, 0xd000, target)) call_by_register(code, target + 1);
}

void move_literal_load(CodeBuffer& code, const Instruction& load, uint64_t address) {
  const uint32_t first = field(load.word(), 15, 0);
  const uint32_t second = field(load.word(), 31, 16);
  const uint32_t loaded = load.destination;
  if (loaded != isa::kNoRegister) {
    load_address(code, loaded, address);
    if (load.bytes.size() == 2) return code.put16(0x6800 | loaded << 3U | loaded);
    code.put_halves((first & 0xfff0U) | 0x80U | loaded, loaded << 12U);
  } else if (load.memory.is_plain) {  // LDRD, by way of its first register
    load_address(code, field(second, 15, 12), load.pc);
    code.put_halves((first & 0xfff0U) | field(second, 15, 12), second);
  } else {               // VLDR, by way of r0
    code.put16(0xb401);  // PUSH
    load_address(code, 0, load.pc);
    code.put_halves(first & 0xfff0U, second);
    code.put16(0xbc01);  // POP
  }
}

void move_pc_relative(CodeBuffer& code, const Instruction& instruction) {
  const std::optional<uint64_t> address = instruction.relative_address();
  const Operation operation = instruction.operation;
  if (operation == Operation::Prefetch) return;  // only a hint
  if (address && operation == Operation::Load)
    return move_literal_load(code, instruction, *address);
  if (operation != Operation::Add) refuse_to_move(instruction);
  if (address) return load_address(code, instruction.destination, *address);  // ADR
  if (instruction.bytes.size() != 2) refuse_to_move(instruction);
  const uint64_t moved_by = code.here() - instruction.address;  // ADD and MOV of the PC
  code.append(instruction.bytes);
  add_constant(code, instruction.destination, -moved_by);
}

void move_unconditionally(CodeBuffer& code, const Instruction& instruction, Scratch scratch) {
  const isa::Transfer& transfer = instruction.transfer;
  if (transfer.target) {
    if (transfer.kind == Kind::Jump) return jump(code, *transfer.target, scratch);
    return transfer.switches_mode ? call_by_register(code, *transfer.target)
                                  : call(code, *transfer.target);
  }
  if (transfer.kind != Kind::None || instruction.uses(kSp)) refuse_to_move(instruction);
  move_pc_relative(code, instruction);
}

void move(CodeBuffer& code, const Instruction& instruction, Scratch scratch) {
  if (instruction.operation == Operation::IfThen) return;  // each gets its own condition
  if (instruction.operation == Operation::Loop) refuse_to_move(instruction);
  if (!instruction.transfer.target && !instruction.reads_pc()) {
    // It stays in an IT block, outside which most narrow instructions would set the flags.
    const auto condition = static_cast<uint32_t>(instruction.condition);
    if (instruction.is_in_it_block) code.put16(0xbf08 | condition << 4U);
    return code.append(instruction.bytes);
  }
  if (!instruction.may_be_skipped()) return move_unconditionally(code, instruction, scratch);
  CodeBuffer taken(code.here() + 2);
  move_unconditionally(taken, instruction, scratch);
  if (taken.bytes().empty()) return;
  code.put16(thumb_skip(instruction, taken.bytes().size()));
  code.append(taken.bytes());
}

/// A linker's veneer may overwrite it at any call.
constexpr std::array<isa::Register, 1> kTemporaries = {12};

void springboard(CodeBuffer& code, uint64_t target) { jump(code, target, {}); }

/// BLX is BL with one bit clear, and is relative to the PC rounded down.
void call_arm(CodeBuffer& code, uint64_t target) {
  CodeBuffer branch(code.here());
  call(branch, target + code.here() % 4);
  if (branch.bytes().size() != 4) throw Unsafe(kOutOfReach);
  code.append(branch.bytes().substr(0, 3));
  code.put8(static_cast<uint8_t>(branch.bytes()[3]) & ~0x10U);
}

void probe(CodeBuffer& code, uint32_t event, uint64_t stub) {
  code.put16(0xb501);  // PUSH {r0, lr}
  load_constant(code, 0, event);
  stub % 2 == 0 ? call_arm(code, stub) : call(code, stub - 1);
  code.put_halves(0xe8bd, 0x4001);  // POP {r0, lr}
}

void mark(CodeBuffer& code, uint64_t address) {
  code.put16(0xb403);  // PUSH {r0, r1}
  load_address(code, 0, address);
  put_immediate(code, 0xf240, 1, 1);  // MOVW, which leaves the flags alone
  code.put16(0x7001);                 // STRB r1, [r0]
  code.put16(0xbc03);                 // POP {r0, r1}
}

void move_call(CodeBuffer& code, const Instruction& call) {
  const isa::Transfer& transfer = call.transfer;
  const uint32_t reg = call.second.reg;
  if (!transfer.target && (reg == kLr || call.uses(kSp))) refuse_to_move(call);  // BLXNS
  load_address(code, kLr, call.end() + 1);
  if (!transfer.target) return code.put16(kBx | reg << 3U);
  if (!transfer.switches_mode) return jump(code, *transfer.target, kIp);
  load_address(code, kIp, *transfer.target);
  code.put16(kBx | kIp << 3U);
}

/// The first halfword is the low one. A NOP follows the return.
constexpr FrameCode kFrameCode = {
    .load = [](uint32_t reg, uint32_t offset) { return 0xf8ddU | reg << 28U | offset << 16U; },
    .store = [](uint32_t reg, uint32_t offset) { return 0xf8cdU | reg << 28U | offset << 16U; },
    .reserve = [](uint32_t size) { return 0x0d00f1adU | size << 16U; },
    .release = [](uint32_t size) { return 0x0d00f10dU | size << 16U; },
    .leave = 0xbf004770};

}  // namespace

uint32_t thumb_skip(const Instruction& instruction, size_t size) {
  const uint32_t distance = field(size - 2, 8, 1);
  if (instruction.condition == isa::Condition::Other) {  // CBZ, CBNZ
    return ((instruction.word() & 0xfd07U) ^ 0x0800U) | distance << 3U;
  }
  return 0xd000 | (static_cast<uint32_t>(instruction.condition) ^ 1U) << 8U | distance;
}

void thumb_hop(CodeBuffer& code, uint64_t target) {
  code.put16(0xe000 | field(target - (code.here() + 4), 11, 1));
}

const Emitter kThumbEmitter = {.temporaries = kTemporaries,
                               .jump = jump,
                               .call = call,
                               .move = move,
                               .frame = &kFrameCode,
                               .springboard_size = 4,
                               .hop_size = 2,
                               .hop_reach = 2040,
                               .springboard = springboard,
                               .hop = thumb_hop,
                               .probe = probe,
                               .mark = mark,
                               .move_call = move_call};

}  // namespace harness::instrument
