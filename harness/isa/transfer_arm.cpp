// Encodings: the Arm Architecture Reference Manuals for A-profile (A64) and ARMv7-A (A32, T32).

#include <bit>

#include "harness/isa/bits.hpp"
#include "harness/isa/transfer.hpp"

namespace harness::isa {
namespace {

using Kind = Transfer::Kind;

constexpr uint32_t kSp = 13;
constexpr uint32_t kLr = 14;
constexpr uint32_t kPc = 15;
constexpr uint32_t kAlways = 14;

Transfer direct(Kind kind, bool conditional, uint64_t target) {
  return {.kind = kind, .conditional = conditional, .target = target};
}

/// A jump to a register or through memory is a return if that is the link register or the stack.
Transfer jump_or_return(bool returns) { return {.kind = returns ? Kind::Return : Kind::Jump}; }

constexpr Transfer kExceptionReturn = {.kind = Kind::Return, .leaves_exception = true};
constexpr Transfer kSleep = {.sleeps = true};

/// ERET; SUBS or MOVS to PC; LDM {..., PC}^.
bool is_arm_exception_return(uint32_t word) {
  const uint32_t operation = word & 0x0df0f000U;
  return (word & 0x0fffffffU) == 0x0160006e || operation == 0x0050f000 || operation == 0x01b0f000 ||
         (word & 0x0e508000U) == 0x08508000;
}

Transfer decode_arm_unconditionally(uint64_t pc, uint32_t word) {
  if (field(word, 27, 25) == 0b101) {  // B, BL
    return direct(bit(word, 24) != 0 ? Kind::Call : Kind::Jump, false,
                  displace(pc, field(word, 23, 0) << 2U, 26));
  }
  if (field(word, 27, 24) == 0b1111) return {.kind = Kind::SystemCall};
  if (is_arm_exception_return(word)) return kExceptionReturn;
  if ((word & 0x0fffffffU) == 0x0320f003) return kSleep;
  if ((word & 0x0ffffff0U) == 0x012fff30) return {.kind = Kind::Call};  // BLX Rm
  if ((word & 0x0ffffff0U) == 0x012fff10 || (word & 0x0ffffff0U) == 0x01a0f000) {
    return jump_or_return(field(word, 3, 0) == kLr);  // BX Rm; MOV PC, Rm
  }
  const bool from_stack = field(word, 19, 16) == kSp;
  if ((word & 0x0e108000U) == 0x08108000) return jump_or_return(from_stack);  // LDM {..., PC}
  if (field(word, 15, 12) != kPc) return {};
  const bool media = bit(word, 25) != 0 && bit(word, 4) != 0;
  if ((word & 0x0c500000U) == 0x04100000 && !media) return jump_or_return(from_stack);  // LDR PC
  const uint32_t operation = word & 0x0df00000U;
  const bool shifted_by_register = bit(word, 25) == 0 && bit(word, 4) != 0;
  if ((operation == 0x00800000 || operation == 0x00400000) && !shifted_by_register) {
    return {.kind = Kind::Jump};  // ADD or SUB to PC
  }
  return {};
}

Transfer decode_narrow_thumb(uint64_t pc, uint32_t half) {
  if (field(half, 15, 8) == 0xdf) return {.kind = Kind::SystemCall};
  if (half == 0xbf30) return kSleep;
  if (field(half, 15, 12) == 0xd && field(half, 11, 8) < kAlways) {  // B<cond>
    return direct(Kind::Jump, true, displace(pc, field(half, 7, 0) << 1U, 9));
  }
  if (field(half, 15, 11) == 0b11100) {  // B
    return direct(Kind::Jump, false, displace(pc, field(half, 10, 0) << 1U, 12));
  }
  if ((half & 0xf500U) == 0xb100) {  // CBZ, CBNZ
    return direct(Kind::Jump, true, pc + (bit(half, 9) << 6U | field(half, 7, 3) << 1U));
  }
  if (field(half, 15, 8) == 0xbd) return {.kind = Kind::Return};  // POP {..., PC}
  if ((half & 0xff83U) == 0x4780) return {.kind = Kind::Call};    // BLX, BLXNS Rm
  if ((half & 0xff83U) == 0x4700 || (half & 0xff87U) == 0x4687) {
    return jump_or_return(field(half, 6, 3) == kLr);  // BX, BXNS Rm; MOV PC, Rm
  }
  if ((half & 0xff87U) == 0x4487) return {.kind = Kind::Jump};  // ADD PC, Rm
  return {};
}

/// Armv8.1-M's loop instructions take the encodings that BLX leaves free.
Transfer decode_loop_instruction(uint64_t pc, uint32_t first, uint32_t second) {
  if ((first & 0xff80U) != 0xf000 || field(second, 15, 12) != 0b1100) return {};
  const uint32_t distance = field(second, 10, 1) << 2U | bit(second, 11) << 1U;
  if ((first & 0x4fU) != 0x0f) return direct(Kind::Jump, true, pc + distance);  // WLS, WLSTP
  return direct(Kind::Jump, bit(first, 5) == 0, pc - distance);                 // LE, LETP
}

Transfer decode_wide_thumb_branch(uint64_t pc, uint32_t first, uint32_t second) {
  const uint32_t sign = bit(first, 10);
  const uint32_t j1 = bit(second, 13);
  const uint32_t j2 = bit(second, 11);
  const uint32_t low = field(second, 10, 0) << 1U;
  const bool links = bit(second, 14) != 0;
  const bool stays_thumb = bit(second, 12) != 0;
  if (links && !stays_thumb && bit(second, 0) != 0) {
    return decode_loop_instruction(pc, first, second);
  }
  if (first == 0xf3de && field(second, 15, 8) == 0x8f) return kExceptionReturn;  // SUBS PC, LR
  if (!links && !stays_thumb) {  // B<cond>.W, or a hint or barrier
    if (field(first, 9, 6) >= kAlways) return {};
    const uint32_t offset = sign << 20U | j2 << 19U | j1 << 18U | field(first, 5, 0) << 12U | low;
    return direct(Kind::Jump, true, displace(pc, offset, 21));
  }
  const uint32_t offset = sign << 24U | (j1 ^ sign ^ 1U) << 23U | (j2 ^ sign ^ 1U) << 22U |
                          field(first, 9, 0) << 12U | low;
  return {.kind = links ? Kind::Call : Kind::Jump,
          .switches_mode = !stays_thumb,
          .target = displace(stays_thumb ? pc : pc & ~uint64_t{3}, offset, 25)};
}

Transfer decode_wide_thumb(uint64_t pc, uint32_t first, uint32_t second) {
  if (field(first, 15, 11) == 0b11110 && bit(second, 15) != 0) {
    return decode_wide_thumb_branch(pc, first, second);
  }
  if ((first & 0xfff0U) == 0xe8d0 && (second & 0xffe0U) == 0xf000) {
    return {.kind = Kind::Jump};  // TBB, TBH
  }
  if (((first & 0xffd0U) == 0xe810 || (first & 0xffd0U) == 0xe990) && second == 0xc000) {
    return kExceptionReturn;  // RFE
  }
  const bool multiple = (first & 0xffd0U) == 0xe890 || (first & 0xffd0U) == 0xe910;
  const bool single = (first & 0xff70U) == 0xf850;
  if ((multiple && bit(second, 15) != 0) || (single && field(second, 15, 12) == kPc)) {
    return jump_or_return(field(first, 3, 0) == kSp);  // LDM {..., PC}; LDR PC
  }
  return {};
}

}  // namespace

Transfer decode_aarch64(const RawInstruction& instruction) {
  if (instruction.bytes.size() != 4) return {};
  const uint32_t word = little_endian(instruction.bytes);
  const uint64_t pc = instruction.address;
  if (field(word, 30, 26) == 0b00101) {  // B, BL
    return direct(bit(word, 31) != 0 ? Kind::Call : Kind::Jump, false,
                  displace(pc, field(word, 25, 0) << 2U, 28));
  }
  if (field(word, 31, 24) == 0x54 || field(word, 30, 25) == 0b011010) {  // B.cond; CBZ, CBNZ
    return direct(Kind::Jump, true, displace(pc, field(word, 23, 5) << 2U, 21));
  }
  if (field(word, 30, 25) == 0b011011) {  // TBZ, TBNZ
    return direct(Kind::Jump, true, displace(pc, field(word, 18, 5) << 2U, 16));
  }
  if (field(word, 31, 25) == 0b1101011) {  // BR, BLR, RET and their authenticating forms
    const uint32_t operation = field(word, 23, 21);
    if (operation == 4) return kExceptionReturn;
    return operation == 1 ? Transfer{.kind = Kind::Call} : jump_or_return(operation == 2);
  }
  if ((word & 0xffe0001cU) == 0xd4000000) return {.kind = Kind::SystemCall};  // SVC, HVC, SMC
  return word == 0xd503207f ? kSleep : Transfer{};
}

Transfer decode_arm(const RawInstruction& instruction) {
  if (instruction.bytes.size() != 4) return {};
  const uint32_t word = little_endian(instruction.bytes);
  const uint64_t pc = instruction.address + 8;
  const uint32_t condition = field(word, 31, 28);
  if (condition > kAlways) {
    if ((word & 0x0e50ffffU) == 0x08100a00) return kExceptionReturn;  // RFE
    if (field(word, 27, 25) != 0b101) return {};
    return {.kind = Kind::Call,  // BLX label
            .switches_mode = true,
            .target = displace(pc, field(word, 23, 0) << 2U | bit(word, 24) << 1U, 26)};
  }
  Transfer transfer = decode_arm_unconditionally(pc, word);
  transfer.conditional = transfer.kind != Kind::None && condition != kAlways;
  return transfer;
}

Transfer decode_thumb(const RawInstruction& instruction) {
  const std::span<const uint8_t> bytes = instruction.bytes;
  const uint64_t pc = instruction.address + 4;
  if (bytes.size() == 2) return decode_narrow_thumb(pc, little_endian(bytes));
  if (bytes.size() != 4) return {};
  return decode_wide_thumb(pc, little_endian(bytes.first(2)), little_endian(bytes.last(2)));
}

unsigned it_length(std::span<const uint8_t> bytes) {
  if (bytes.size() != 2 || bytes[1] != 0xbf) return 0;
  const unsigned mask = bytes[0] & 0xfU;
  return mask == 0 ? 0 : 4 - static_cast<unsigned>(std::countr_zero(mask));
}

}  // namespace harness::isa
