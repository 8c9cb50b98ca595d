// Encodings: the RISC-V Instruction Set Manual, volume 1 (RV64I and "C").

#include "harness/isa/bits.hpp"
#include "harness/isa/transfer.hpp"

namespace harness::isa {
namespace {

using Kind = Transfer::Kind;

/// `ra`, and `t0`, which is the link register of the compiler's register-saving helpers.
bool is_link(uint32_t reg) { return reg == 1 || reg == 5; }

Transfer through_register(uint32_t destination, uint32_t source) {
  if (is_link(destination)) return {.kind = Kind::Call};
  return {.kind = destination == 0 && source == 1 ? Kind::Return : Kind::Jump};
}

Transfer decode_compressed(uint64_t pc, uint32_t half) {
  const uint32_t quadrant = field(half, 1, 0);
  const uint32_t function = field(half, 15, 13);
  if (quadrant == 1 && function == 5) {  // C.J
    const uint32_t offset = bit(half, 12) << 11U | bit(half, 8) << 10U | field(half, 10, 9) << 8U |
                            bit(half, 6) << 7U | bit(half, 7) << 6U | bit(half, 2) << 5U |
                            bit(half, 11) << 4U | field(half, 5, 3) << 1U;
    return {.kind = Kind::Jump, .target = displace(pc, offset, 12)};
  }
  if (quadrant == 1 && function >= 6) {  // C.BEQZ, C.BNEZ
    const uint32_t offset = bit(half, 12) << 8U | field(half, 6, 5) << 6U | bit(half, 2) << 5U |
                            field(half, 11, 10) << 3U | field(half, 4, 3) << 1U;
    return {.kind = Kind::Jump, .conditional = true, .target = displace(pc, offset, 9)};
  }
  if (quadrant == 2 && function == 4 && field(half, 6, 2) == 0 && field(half, 11, 7) != 0) {
    return through_register(bit(half, 12), field(half, 11, 7));  // C.JR, C.JALR
  }
  return {};
}

}  // namespace

Transfer decode_riscv(const RawInstruction& instruction) {
  const uint64_t pc = instruction.address;
  if (instruction.bytes.size() == 2) return decode_compressed(pc, little_endian(instruction.bytes));
  if (instruction.bytes.size() != 4) return {};
  const uint32_t word = little_endian(instruction.bytes);
  const uint32_t opcode = field(word, 6, 0);
  if (opcode == 0x6f) {  // JAL
    const uint32_t offset = bit(word, 31) << 20U | field(word, 19, 12) << 12U |
                            bit(word, 20) << 11U | field(word, 30, 21) << 1U;
    return {.kind = is_link(field(word, 11, 7)) ? Kind::Call : Kind::Jump,
            .target = displace(pc, offset, 21)};
  }
  if (opcode == 0x67) return through_register(field(word, 11, 7), field(word, 19, 15));  // JALR
  if (opcode == 0x63) {  // BEQ and the other branches
    const uint32_t offset = bit(word, 31) << 12U | bit(word, 7) << 11U | field(word, 30, 25) << 5U |
                            field(word, 11, 8) << 1U;
    return {.kind = Kind::Jump, .conditional = true, .target = displace(pc, offset, 13)};
  }
  if (word == 0x73) return {.kind = Kind::SystemCall};
  return {};
}

}  // namespace harness::isa
