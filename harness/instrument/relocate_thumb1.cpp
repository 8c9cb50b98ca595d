// Encodings: the ARMv6-M Architecture Reference Manual. Nearly every instruction that such a core
// has for arithmetic sets the flags, so constants come from literals.

#include "harness/instrument/relocator.hpp"

namespace harness::instrument {
namespace {

constexpr uint64_t kAhead = 4;  ///< of its instruction, the PC reads
constexpr uint32_t kNop = 0x46c0;

/// LDR of the word that will stand `instructions` after it, once that is aligned.
void put_literal_load(Code& code, uint32_t reg, unsigned instructions) {
  const uint64_t literal = (code.here() + 2 + 2 * instructions + 3) & ~uint64_t{3};
  code.put16(0x4800 | reg << 8U | (literal - ((code.here() + kAhead) & ~uint64_t{3})) / 4);
}

void put_literal(Code& code, uint64_t value) {
  if (code.here() % 4 != 0) code.put16(kNop);
  code.put32(value);
}

void load_address(Code& code, uint32_t reg, uint64_t address) {
  put_literal_load(code, reg, 1);
  code.put16(code.here() % 4 == 0 ? 0xe002 : 0xe001);  // B over it
  put_literal(code, address);
}

void jump(Code& code, uint64_t target, Scratch /*scratch*/) {
  const uint64_t distance = target - (code.here() + kAhead);
  if (fits(distance, 12)) return code.put16(0xe000 | slice(distance, 11, 1));  // B
  code.put16(0xb403);                                                          // PUSH {r0, r1}
  put_literal_load(code, 0, 2);
  code.put16(0x9001);  // STR r0, [sp, #4]
  code.put16(0xbd01);  // POP {r0, pc}
  put_literal(code, target | 1U);
}

void call(Code& code, uint64_t target) {
  if (!fits(target - (code.here() + kAhead), 25)) throw Unsafe(kOutOfReach);
  thumb_relocator().call(code, target);
}

void move_branch(Code& code, const Instruction& instruction) {
  const uint64_t target = instruction.transfer.target.value_or(0);
  if (!instruction.transfer.conditional) return jump(code, target, {});
  if (instruction.bytes.size() != 2) refuse_to_move(instruction);
  Code taken(code.here() + 2);
  jump(taken, target, {});
  code.put16(thumb_skip(instruction, taken.bytes().size()));
  code.append(taken.bytes());
}

void move(Code& code, const Instruction& instruction, Scratch /*scratch*/) {
  const isa::Transfer& transfer = instruction.transfer;
  if (transfer.target) {
    return transfer.kind == isa::Transfer::Kind::Call ? call(code, *transfer.target)
                                                      : move_branch(code, instruction);
  }
  if (!instruction.reads_pc()) return code.append(instruction.bytes);
  const std::optional<uint64_t> address = instruction.relative_address();  // of LDR or ADR
  if (!address || instruction.bytes.size() != 2) refuse_to_move(instruction);
  const uint32_t reg = instruction.destination;
  load_address(code, reg, *address);
  if (instruction.memory.loads) code.put16(0x6800 | reg << 3U | reg);
}

constexpr Relocator kRelocator = {{}, jump, call, move, load_address};

}  // namespace

const Relocator& thumb1_relocator() { return kRelocator; }

}  // namespace harness::instrument
