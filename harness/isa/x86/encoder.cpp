// Encodings: Intel's Software Developer's Manual, volume 2, chapter 2 and appendix A.

#include "harness/isa/x86/encoder.hpp"

#include "harness/isa/x86/opcode_table.hpp"

namespace harness::isa::x86 {
namespace {

/// `after` is the number of the instruction's bytes that follow the displacement.
void put_displacement(CodeBuffer& code, uint64_t target, size_t after = 0) {
  const uint64_t displacement = target - (code.here() + 4 + after);
  if (!fits(displacement, 32)) throw Unsafe(kOutOfReach);
  code.put32(displacement);
}

void jump_if(CodeBuffer& code, unsigned condition, uint64_t target) {
  code.put8(0x0f);
  code.put8(0x80U | (condition & 0xfU));
  put_displacement(code, target);
}

/// Writes the instruction up to its ModRM byte, whose mod and r/m fields become `addressing`.
void put_head(CodeBuffer& code, const Encoding& instruction, unsigned addressing) {
  code.append(instruction.bytes.substr(0, instruction.modrm_at));
  code.put8(instruction.extension() << 3U | addressing);
}

void put_immediate(CodeBuffer& code, const Encoding& instruction) {
  code.append(instruction.bytes.substr(instruction.immediate_at()));
}

}  // namespace

void jump(CodeBuffer& code, uint64_t target) {
  code.put8(0xe9);
  put_displacement(code, target);
}

void call(CodeBuffer& code, uint64_t target) {
  code.put8(0xe8);
  put_displacement(code, target);
}

void move_conditional(CodeBuffer& code, const Encoding& branch, uint64_t target) {
  if (look_up(branch).mnemonic() == Mnemonic::Jcc) return jump_if(code, branch.opcode, target);
  code.append(branch.bytes.substr(0, branch.immediate_at()));
  code.append("\x02\xeb\x05");
  jump(code, target);
}

void move_opposite(CodeBuffer& code, const Encoding& branch, uint64_t target) {
  jump_if(code, branch.opcode ^ 1U, target);
}

void move_rip_relative(CodeBuffer& code, const Encoding& instruction, uint64_t address) {
  code.append(instruction.bytes.substr(0, instruction.displacement_at()));
  put_displacement(code, address, instruction.immediate_size);
  put_immediate(code, instruction);
}

// It takes a SIB byte with neither base nor index, and REX.X would make the index R12.
bool move_absolute(CodeBuffer& code, const Encoding& instruction, uint64_t address) {
  if (!fits(address, 32) || bit(instruction.wrxb, 1) != 0 ||
      instruction.bytes.size() == kMaxLength) {
    return false;
  }
  put_head(code, instruction, 4);
  code.put8(0x25);
  code.put32(address);
  put_immediate(code, instruction);
  return true;
}

void move_based(CodeBuffer& code, const Encoding& instruction, Register base) {
  put_head(code, instruction, 0x80U | (base & 7U));
  code.put32(0);
  put_immediate(code, instruction);
}

// No instruction with a memory operand in its ModRM byte uses RDI, RSI or RBP implicitly.
Register free_base(const Encoding& instruction) {
  unsigned low = Rdi;
  while (low == instruction.extension() || low == (instruction.vvvv & 7U)) --low;
  return static_cast<Register>(bit(instruction.wrxb, 0) << 3U | low);
}

std::string load_target_into_r11(const Encoding& branch) {
  std::string load;
  if (branch.has(Encoding::Fs)) load += '\x64';
  if (branch.has(Encoding::AddressSize)) load += '\x67';
  load += static_cast<char>(0x4cU | (branch.wrxb & 3U));
  load += '\x8b';
  load += static_cast<char>((branch.modrm & 0xc7U) | (R11 & 7U) << 3U);
  return load.append(branch.bytes.substr(branch.modrm_at + 1U));
}

}  // namespace harness::isa::x86
