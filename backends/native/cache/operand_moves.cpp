// Encodings: Intel's Software Developer's Manual, volume 2, chapter 2.

#include "backends/native/cache/operand_moves.hpp"

namespace harness::native {
namespace {

constexpr size_t kLongestInstruction = 15;

/// What the REX, VEX, XOP or EVEX prefix adds to the ModRM byte.
struct Extension {
  unsigned index = 0;  ///< the bit X
  unsigned base = 0;   ///< the bit B
  unsigned third = 0;  ///< the register vvvv
};

Extension extension_of(const AppInstruction& one) {
  const size_t start = one.layout.opcode;
  const unsigned escape = one.byte(start);
  const unsigned first = ~unsigned{one.byte(start + 1)};
  if (escape == 0xc5) return {.third = first >> 3U & 15U};
  if (escape == 0xc4 || escape == 0x62 || (escape == 0x8f && one.layout.operand != start + 1)) {
    return {first >> 6U & 1U, first >> 5U & 1U, ~unsigned{one.byte(start + 2)} >> 3U & 15U};
  }
  return {one.layout.rex >> 1U & 1U, one.layout.rex & 1U};
}

unsigned reg_field(const AppInstruction& one) { return one.byte(one.layout.operand) & 0x38U; }

std::string_view after_displacement(const AppInstruction& one) {
  return one.bytes.substr(one.layout.operand + 5U);
}

}  // namespace

bool is_in_reach(const AppInstruction& instruction, uint64_t place) {
  return fits(instruction.target - (place + instruction.bytes.size()), 32);
}

bool move_absolute(Code& code, const AppInstruction& instruction) {
  if (!fits(instruction.target, 32) || extension_of(instruction).index != 0 ||
      instruction.bytes.size() == kLongestInstruction) {
    return false;
  }
  code.append(instruction.bytes.substr(0, instruction.layout.operand));
  code.put8(reg_field(instruction) | 4U);
  code.put8(0x25);
  code.put32(instruction.target);
  code.append(after_displacement(instruction));
  return true;
}

// No instruction with a ModRM byte for memory uses RDI, RSI or RBP without naming it.
Register free_base(const AppInstruction& instruction) {
  const Extension extension = extension_of(instruction);
  unsigned low = Rdi;
  while (low == reg_field(instruction) >> 3U || low == (extension.third & 7U)) --low;
  return static_cast<Register>(extension.base << 3U | low);
}

void move_based(Code& code, const AppInstruction& instruction, Register base) {
  code.append(instruction.bytes.substr(0, instruction.layout.operand));
  code.put8(0x80U | reg_field(instruction) | (base & 7U));
  code.put32(0);
  code.append(after_displacement(instruction));
}

std::string load_of_operand(const AppInstruction& branch) {
  std::string load;
  for (const char prefix : branch.bytes.substr(0, branch.layout.opcode)) {
    if ((prefix == 0x64 || prefix == 0x67) && load.find(prefix) == std::string::npos) {
      load += prefix;
    }
  }
  load += static_cast<char>(0x4cU | (branch.layout.rex & 3U));
  load += '\x8b';
  load += static_cast<char>((branch.byte(branch.layout.operand) & 0xc7U) | (R11 & 7U) << 3U);
  return load.append(branch.bytes.substr(branch.layout.operand + 1U));
}

}  // namespace harness::native
