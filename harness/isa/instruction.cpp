#include "harness/isa/instruction.hpp"

#include <array>
#include <bit>

#include "harness/isa/decoding.hpp"
#include "harness/isa/length.hpp"
#include "harness/isa/x86/decoder.hpp"

namespace harness::isa {
namespace {

struct SetDecoder {
  void (*decode)(Instruction& out);
  /// Copying this is several times faster than the `rep stos` with which GCC would clear one.
  Instruction blank;
};

/// In the order of InstructionSet.
constexpr std::array<SetDecoder, 5> kDecoders = {{
    {x86::decode, {.set = InstructionSet::X86_64}},
    {decode_aarch64, {.set = InstructionSet::Aarch64}},
    {decode_arm, {.set = InstructionSet::Arm}},
    {decode_thumb, {.set = InstructionSet::Thumb}},
    {decode_riscv, {.set = InstructionSet::Riscv64}},
}};

}  // namespace

std::optional<uint64_t> Instruction::relative_address() const {
  const bool is_sum = operation == Operation::Add || operation == Operation::UpperBits;
  const Operand& offset = memory.base == kPc ? memory.offset : second;
  const auto distance = static_cast<uint64_t>(offset.immediate);
  if (offset.reg != kNoRegister || offset.shift != Shift::Left) return std::nullopt;
  if (memory.base == kPc || (first == kPc && is_sum)) return pc + distance;
  if (first == kPc && operation == Operation::Subtract) return pc - distance;
  return std::nullopt;
}

Instruction decode(InstructionSet set, uint64_t address, std::span<const uint8_t> bytes) {
  const SetDecoder& decoder = kDecoders[static_cast<size_t>(set)];
  Instruction out = decoder.blank;
  out.address = address;
  // x86's decoder finds the length on its way.
  out.bytes = set == InstructionSet::X86_64 ? bytes : bytes.first(instruction_length(set, bytes));
  if (out.bytes.empty()) return out;
  decoder.decode(out);
  const RegisterSet updated = mask(out.writeback.reg);
  out.reads |= mask(out.first) | mask(out.second.reg) | mask(out.memory.base) |
               mask(out.memory.offset.reg) | updated | mask(out.writeback.step.reg);
  out.writes = (out.writes | mask(out.destination) | updated) & ~mask(kPc);
  if (out.operation == Operation::Or && out.first == kNoRegister) out.operation = Operation::Add;
  return out;
}

Transfer transfer_of(InstructionSet set, const RawInstruction& raw) {
  const Instruction instruction = decode(set, raw.address, raw.bytes);
  return instruction.bytes.size() == raw.bytes.size() ? instruction.transfer : Transfer{};
}

unsigned it_length(std::span<const uint8_t> bytes) {
  if (bytes.size() != 2 || bytes[1] != 0xbf || bytes[0] % 16 == 0) return 0;
  return 4 - static_cast<unsigned>(std::countr_zero(bytes[0]));
}

void ItBlock::apply(Instruction& instruction) {
  if (!is_open()) {
    if (instruction.operation == Operation::IfThen) {
      state_ = static_cast<uint8_t>(instruction.second.immediate);
    }
    return;
  }
  instruction.is_in_it_block = true;
  make_conditional(instruction, field(state_, 7, 4));
  // Of the narrow instructions, only comparisons set the flags there.
  if (instruction.bytes.size() == 2 && instruction.writes != 0) instruction.flags_written = 0;
  state_ = static_cast<uint8_t>((state_ & 0xe0U) | field(state_, 3, 0) << 1U);
}

}  // namespace harness::isa
