// Opcodes: Intel's Software Developer's Manual, volume 2, appendix A.

#include <string_view>

#include "harness/isa/bits.hpp"
#include "harness/isa/transfer.hpp"

namespace harness::isa {
namespace {

using Kind = Transfer::Kind;

struct Opcode {
  std::span<const uint8_t> bytes;  // from the opcode on
  bool repeated = false;
};

Opcode skip_prefixes(std::span<const uint8_t> bytes) {
  constexpr std::string_view kLegacy = "\x26\x2e\x36\x3e\x64\x65\x66\x67\xf0\xf2\xf3";
  bool repeated = false;
  for (; !bytes.empty(); bytes = bytes.subspan(1)) {
    const uint8_t byte = bytes.front();
    const bool rex = (byte & 0xf0U) == 0x40;
    if (!rex && kLegacy.find(static_cast<char>(byte)) == std::string_view::npos) break;
    repeated = repeated || byte == 0xf2 || byte == 0xf3;
  }
  return {bytes, repeated};
}

}  // namespace

Transfer decode_x86(const RawInstruction& instruction) {
  const std::span<const uint8_t> code = skip_prefixes(instruction.bytes).bytes;
  if (code.empty()) return {};
  const auto relative = [&](Kind kind, bool conditional, size_t start, unsigned width) -> Transfer {
    if (code.size() != start + width / 8) return {};
    const uint64_t next = instruction.address + instruction.bytes.size();
    return {.kind = kind,
            .conditional = conditional,
            .target = displace(next, little_endian(code.subspan(start)), width)};
  };
  const unsigned first = code[0];
  const unsigned second = code.size() > 1 ? code[1] : 0;
  if (first == 0xe8) return relative(Kind::Call, false, 1, 32);
  if (first == 0xe9) return relative(Kind::Jump, false, 1, 32);
  if (first == 0xeb) return relative(Kind::Jump, false, 1, 8);
  if ((first & 0xf0U) == 0x70 || (first & 0xfcU) == 0xe0) return relative(Kind::Jump, true, 1, 8);
  if (first == 0x0f && (second & 0xf0U) == 0x80) return relative(Kind::Jump, true, 2, 32);
  if (first == 0xc3 || (first == 0xc2 && code.size() == 3)) return {.kind = Kind::Return};
  if (first == 0xff && field(second, 5, 4) == 1) return {.kind = Kind::Call};
  if (first == 0xff && field(second, 5, 4) == 2) return {.kind = Kind::Jump};
  if ((first == 0x0f && second == 0x05) || (first == 0xcd && second == 0x80)) {
    return {.kind = Kind::SystemCall};
  }
  return {};
}

unsigned rep_accesses(std::span<const uint8_t> bytes) {
  const Opcode opcode = skip_prefixes(bytes);
  if (!opcode.repeated || opcode.bytes.size() != 1) return 0;
  const unsigned code = opcode.bytes.front();
  if (code >= 0xa4 && code <= 0xa7) return 2;   // movs, cmps
  return code >= 0xaa && code <= 0xaf ? 1 : 0;  // stos, lods, scas
}

}  // namespace harness::isa
