#pragma once

#include <array>
#include <cstdint>

#include "harness/isa/bits.hpp"
#include "harness/isa/instruction.hpp"

/// What the decoders share. Each is given an Instruction with its address, set and bytes. It need
/// not put the registers that the operands name into `reads` and `writes`: decode() adds those.
namespace harness::isa {

void decode_aarch64(Instruction& out);
void decode_arm(Instruction& out);
void decode_thumb(Instruction& out);
void decode_riscv(Instruction& out);

inline constexpr uint8_t kNzcv = SignFlag | ZeroFlag | CarryFlag | OverflowFlag;

constexpr Operand immediate(int64_t value) { return {.immediate = value}; }

constexpr Operand shifted_left(Register reg, unsigned amount) {
  return {.reg = reg, .amount = static_cast<uint8_t>(amount)};
}

inline void compute(Instruction& out, Operation operation, Register destination, Register first,
                    const Operand& second) {
  out.operation = operation;
  out.destination = destination;
  out.first = first;
  out.second = second;
}

inline void move(Instruction& out, Register destination, const Operand& source) {
  compute(out, Operation::Add, destination, kNoRegister, source);
}

/// For registers that no operand names.
inline void touch(Instruction& out, RegisterSet writes, RegisterSet reads) {
  out.writes |= writes;
  out.reads |= reads;
}

/// A Load or Store that moves no general register.
inline void access(Instruction& out, bool loads, unsigned size, Register base,
                   const Operand& offset = {}) {
  out.operation = loads ? Operation::Load : Operation::Store;
  out.memory = {.loads = loads,
                .stores = !loads,
                .size = static_cast<uint16_t>(size),
                .base = base,
                .offset = offset};
}

/// Makes that access a plain one of the general registers in `list`.
inline void transfer_list(Instruction& out, RegisterSet list) {
  out.memory.is_plain = true;
  (out.memory.loads ? out.writes : out.reads) |= list;
}

/// Makes it a plain one of a single register.
inline void transfer_one(Instruction& out, Register reg, bool is_signed = false) {
  transfer_list(out, mask(reg));
  out.memory.is_signed = is_signed;
  if (out.memory.loads) out.destination = reg;
}

/// Makes it read and then write the same place.
inline void make_atomic(Instruction& out) {
  out.operation = Operation::Other;
  out.memory.loads = out.memory.stores = true;
}

/// Makes it a hint, which accesses nothing.
inline void make_prefetch(Instruction& out) {
  out.operation = Operation::Prefetch;
  out.memory.loads = out.memory.stores = false;
}

/// Makes it an exclusive one.
inline void make_exclusive(Instruction& out) {
  out.operation = out.memory.loads ? Operation::LoadExclusive : Operation::StoreExclusive;
}

inline void branch(Instruction& out, Transfer::Kind kind, uint64_t base, int64_t distance) {
  out.transfer.kind = kind;
  out.transfer.target = base + static_cast<uint64_t>(distance);
}

inline void jump_if(Instruction& out, Condition condition, uint64_t base, int64_t distance) {
  branch(out, Transfer::Kind::Jump, base, distance);
  out.condition = condition;
  out.transfer.conditional = true;
}

inline constexpr Transfer kExceptionReturn = {.kind = Transfer::Kind::Return,
                                              .leaves_exception = true};

/// The flags that a condition field of ARM or AArch64 tests.
constexpr uint8_t flags_tested(uint32_t condition) {
  constexpr uint8_t kSigned = SignFlag | OverflowFlag;
  constexpr std::array<uint8_t, 8> kTested = {
      ZeroFlag, CarryFlag,         SignFlag, OverflowFlag, CarryFlag | ZeroFlag,
      kSigned,  kSigned | ZeroFlag};
  return kTested[condition / 2];
}

/// Gives it the condition in such a field.
inline void make_conditional(Instruction& out, uint32_t condition) {
  if (condition >= static_cast<uint32_t>(Condition::Always)) return;
  out.condition = static_cast<Condition>(condition);
  out.flags_read |= flags_tested(condition);
  out.transfer.conditional = out.transfer.kind != Transfer::Kind::None;
}

}  // namespace harness::isa
