#include "harness/instrument/code_reader.hpp"

#include <algorithm>
#include <cctype>

#include "harness/isa/bits.hpp"
#include "harness/isa/length.hpp"
#include "harness/isa/x86/fields.hpp"

namespace harness::instrument {
namespace {

std::span<const uint8_t> unsigned_bytes(std::string_view bytes) {
  return {reinterpret_cast<const uint8_t*>(bytes.data()), bytes.size()};
}

/// A distance from rip follows the ModRM byte at once.
size_t find_displacement(std::string_view instruction) {
  const std::optional<isa::X86Fields> fields = isa::split_x86(unsigned_bytes(instruction));
  if (!fields || fields->after_opcode.size() < 5 || (fields->after_opcode[0] & 0xc7U) != 5)
    return 0;
  return instruction.size() - fields->after_opcode.size() + 1;
}

/// `pc` is as the instruction reads it, rounded down to a word.
AddressRange arm_literal(uint64_t pc, uint32_t word) {
  const auto at = [&](uint32_t offset, uint32_t size) {
    return AddressRange{pc + offset, pc + offset + size};
  };
  if ((word & 0x0fff0000U) == 0x059f0000) return at(word & 0xfffU, 4);  // LDR
  if ((word & 0x0fbf0e00U) == 0x0d9f0a00) {                             // VLDR
    return at((word & 0xffU) * 4, 4U << isa::bit(word, 8));
  }
  return {};
}

AddressRange thumb_literal(uint64_t pc, uint32_t first, uint32_t second) {
  constexpr uint32_t kArmLoad = 0x059f0000;
  if ((first & 0xf800U) == 0x4800) return arm_literal(pc, kArmLoad | (first & 0xffU) * 4);
  if (first == 0xf8df) return arm_literal(pc, kArmLoad | second);
  return (first & 0xff00U) == 0xed00 ? arm_literal(pc, first << 16U | second) : AddressRange{};
}

}  // namespace

uint32_t Original::word() const { return isa::little_endian(unsigned_bytes(bytes.substr(0, 4))); }

unsigned Original::mentions(std::string_view name) const {
  const auto in_word = [&](size_t index) {
    return index < text.size() && std::isalnum(static_cast<unsigned char>(text[index])) != 0;
  };
  unsigned count = 0;
  for (size_t at = text.find(name); at != std::string::npos; at = text.find(name, at + 1)) {
    if (!in_word(at - 1) && !in_word(at + name.size())) ++count;
  }
  return count;
}

size_t CodeReader::unit() const {
  if (set_ == InstructionSet::X86_64) return 1;
  return set_ == InstructionSet::Thumb || set_ == InstructionSet::Riscv64 ? 2 : 4;
}

std::optional<Original> CodeReader::read(uint64_t address, std::string_view bytes) {
  const std::optional<Instruction> decoded = decoder_->decode(unsigned_bytes(bytes));
  if (!decoded) return std::nullopt;
  bytes = bytes.substr(0, decoded->length);
  Original original{address, bytes, decoder_->text(address), transfer(address, bytes)};
  if (set_ == InstructionSet::Thumb) original.governs = isa::it_length(unsigned_bytes(bytes));
  if (original.mentions("rip") != 0) original.displacement = find_displacement(bytes);
  return original;
}

size_t CodeReader::length(std::string_view bytes) {
  if (set_ != InstructionSet::X86_64) return std::max(branch_length(bytes), unit());
  const std::optional<Instruction> decoded = decoder_->decode(unsigned_bytes(bytes));
  return decoded ? decoded->length : 1;
}

/// Outside x86 this is the length of any instruction.
size_t CodeReader::branch_length(std::string_view bytes) const {
  if (set_ != InstructionSet::X86_64) return instruction_length(set_, unsigned_bytes(bytes));
  if (bytes.size() < 2) return 0;
  const uint32_t half = isa::little_endian(unsigned_bytes(bytes).first(2));
  const uint32_t first = half & 0xffU;
  if (first == 0xe8 || first == 0xe9) return 5;
  if ((half & 0xf0ffU) == 0x800f) return 6;
  return first == 0xeb || (first & 0xf0U) == 0x70 || (first & 0xfcU) == 0xe0 ? 2 : 0;
}

isa::Transfer CodeReader::as_branch(uint64_t address, std::string_view bytes) const {
  const size_t size = branch_length(bytes);
  return size == 0 || size > bytes.size() ? isa::Transfer{}
                                          : transfer(address, bytes.substr(0, size));
}

AddressRange CodeReader::literal(uint64_t address, std::string_view bytes) const {
  if (bytes.size() < 4) return {};
  const uint32_t word = isa::little_endian(unsigned_bytes(bytes).first(4));
  if (set_ == InstructionSet::Arm) return arm_literal(address + 8, word);
  if (set_ != InstructionSet::Thumb) return {};
  return thumb_literal((address + 4) & ~uint64_t{3}, word & 0xffffU, word >> 16U);
}

isa::Transfer CodeReader::transfer(uint64_t address, std::string_view instruction) const {
  const isa::RawInstruction located{address, unsigned_bytes(instruction)};
  switch (set_) {
    case InstructionSet::X86_64:
      return isa::decode_x86(located);
    case InstructionSet::Aarch64:
      return isa::decode_aarch64(located);
    case InstructionSet::Arm:
      return isa::decode_arm(located);
    case InstructionSet::Thumb:
      return isa::decode_thumb(located);
    case InstructionSet::Riscv64:
      break;
  }
  return isa::decode_riscv(located);
}

}  // namespace harness::instrument
