// The opcode maps: Intel's Software Developer's Manual, volume 2, appendix A, in 64-bit mode.

#include "harness/isa/length.hpp"

#include <algorithm>
#include <string_view>

#include "harness/isa/bits.hpp"

namespace harness {
namespace {

// What follows each opcode:
//   .  nothing          m  ModRM                 p  it is a prefix      x  it is invalid
//   b  1 byte           B  ModRM and 1 byte      r  it is REX           e  it leads to another map
//   z  2 or 4 bytes     Z  ModRM and 2 or 4      w  2 bytes             t  3 bytes
//   d  4 bytes          D  ModRM and 4 bytes     v  2, 4 or 8 bytes     a  an address
//   g  ModRM, and an immediate if it is TEST     c  ModRM that always names a register
//   q  ModRM, and 2 bytes if it is SSE4a's EXTRQ or INSERTQ
constexpr std::string_view kFirstMap =
    "mmmmbzxxmmmmbzxe"
    "mmmmbzxxmmmmbzxx"
    "mmmmbzpxmmmmbzpx"
    "mmmmbzpxmmmmbzpx"
    "rrrrrrrrrrrrrrrr"
    "................"
    "xxemppppzZbB...."
    "bbbbbbbbbbbbbbbb"
    "BZxBmmmmmmmmmmme"
    "..........x....."
    "aaaa....bz......"
    "bbbbbbbbvvvvvvvv"
    "BBw.eeBZt.w..bx."
    "mmmmxxx.mmmmmmmm"
    "bbbbbbbbddxb...."
    "p.pp..gg......mm";

constexpr std::string_view kSecondMap =
    "mmmmx.....x.xm.B"
    "mmmmmmmmmmmmmmmm"
    "ccccxxxxmmmmmmmm"
    "......x.exexxxxx"
    "mmmmmmmmmmmmmmmm"
    "mmmmmmmmmmmmmmmm"
    "mmmmmmmmmmmmmmmm"
    "BBBBmmm.qmxxmmmm"
    "dddddddddddddddd"
    "mmmmmmmmmmmmmmmm"
    "...mBmmm...mBmmm"
    "mmmmmmmmmmBmmmmm"
    "mmBmBBBm........"
    "mmmmmmmmmmmmmmmm"
    "mmmmmmmmmmmmmmmm"
    "mmmmmmmmmmmmmmmm";

constexpr size_t kLongest = 15;

/// Bytes past the end read as 0, and make the instruction too long for its bytes.
class Reader {
 public:
  explicit Reader(std::span<const uint8_t> bytes) : bytes_(bytes) {}

  [[nodiscard]] uint8_t peek() const { return offset_ < bytes_.size() ? bytes_[offset_] : 0; }
  uint8_t take() {
    const uint8_t byte = peek();
    ++offset_;
    return byte;
  }
  void skip(size_t count) { offset_ += count; }
  [[nodiscard]] size_t offset() const { return offset_; }

 private:
  std::span<const uint8_t> bytes_;
  size_t offset_ = 0;
};

/// For the opcode after a VEX, EVEX or XOP prefix.
char form_in_map(unsigned map, uint8_t opcode) {
  if (map == 1) return kSecondMap[opcode] == 'B' ? 'B' : opcode == 0x77 ? '.' : 'm';
  if (map == 3 || map == 8) return 'B';
  if (map == 10) return 'D';
  return map == 2 || map == 5 || map == 6 || map == 9 ? 'm' : 'x';
}

char follow_escape(uint8_t escape, Reader& reader) {
  if (escape == 0x0f) {
    const uint8_t second = reader.take();
    if (kSecondMap[second] != 'e') return kSecondMap[second];
    reader.skip(1);
    return second == 0x3a ? 'B' : 'm';
  }
  const unsigned low = reader.peek() & 0x1fU;
  if (escape == 0x8f && low < 8) return 'm';  // POP, not XOP
  reader.skip(escape == 0xc5 ? 1 : escape == 0x62 ? 3 : 2);
  return form_in_map(escape == 0xc5 ? 1 : escape == 0x62 ? low & 7U : low, reader.take());
}

void skip_operand(Reader& reader) {
  const uint8_t modrm = reader.take();
  const unsigned mode = modrm >> 6U;
  if (mode == 3) return;
  const unsigned base = ((modrm & 7U) == 4 ? reader.take() : modrm) & 7U;
  reader.skip(mode == 1 ? 1 : mode == 2 || base == 5 ? 4 : 0);
}

struct Prefixes {
  uint8_t rex = 0;
  bool short_operand = false;
  bool short_address = false;
  bool repeat_while_unequal = false;
};

/// Skips any ModRM operand, and returns the size of the immediate.
uint8_t read_operands(char form, uint8_t opcode, const Prefixes& prefixes, Reader& reader) {
  const bool wide = (prefixes.rex & 8U) != 0;
  const uint8_t full = prefixes.short_operand && !wide ? 2 : 4;
  if (form == 'g') form = (reader.peek() & 0x30U) != 0 ? 'm' : opcode == 0xf6 ? 'B' : 'Z';
  if (form == 'm' || form == 'B' || form == 'Z' || form == 'D' || form == 'q') skip_operand(reader);
  switch (form) {
    case 'b':
    case 'B':
    case 'c':
      return 1;
    case 'w':
      return 2;
    case 'q':
      return prefixes.short_operand || prefixes.repeat_while_unequal ? 2 : 0;
    case 't':
      return 3;
    case 'd':
    case 'D':
      return 4;
    case 'z':
    case 'Z':
      return full;
    case 'v':
      return wide ? 8 : full;
    case 'a':
      return prefixes.short_address ? 4 : 8;
    default:
      return 0;
  }
}

bool is_x86_filler(std::span<const uint8_t> bytes) {
  while (bytes.size() > 1 && (bytes[0] == 0x66 || bytes[0] == 0x2e)) bytes = bytes.subspan(1);
  if (bytes.size() == 1) return bytes[0] == 0x90 || bytes[0] == 0xcc;
  return bytes.size() > 2 && bytes[0] == 0x0f && bytes[1] == 0x1f;
}

}  // namespace

X86Layout x86_layout(std::span<const uint8_t> bytes) {
  Reader reader(bytes.first(std::min(bytes.size(), kLongest)));
  Prefixes prefixes;
  uint8_t opcode = reader.take();
  char form = kFirstMap[opcode];
  for (; form == 'p' || form == 'r'; form = kFirstMap[opcode]) {
    prefixes.rex = form == 'r' ? opcode : 0;
    prefixes.short_operand = prefixes.short_operand || opcode == 0x66;
    prefixes.short_address = prefixes.short_address || opcode == 0x67;
    prefixes.repeat_while_unequal = prefixes.repeat_while_unequal || opcode == 0xf2;
    opcode = reader.take();
  }
  const auto opcode_offset = static_cast<uint8_t>(reader.offset() - 1);
  if (form == 'e') form = follow_escape(opcode, reader);
  const size_t operand = reader.offset();
  const uint8_t immediate = read_operands(form, opcode, prefixes, reader);
  const size_t length = reader.offset() + immediate;
  if (form == 'x' || length > std::min(bytes.size(), kLongest)) return {};
  return {static_cast<uint8_t>(length), opcode_offset, prefixes.rex, immediate,
          static_cast<uint8_t>(reader.offset() != operand ? operand : 0)};
}

bool is_filler(InstructionSet set, std::span<const uint8_t> instruction) {
  if (set == InstructionSet::X86_64) return is_x86_filler(instruction);
  const uint32_t word = isa::little_endian(instruction);
  // Before there was a NOP, ARM moved a register onto itself. 0xd4 is lld's trap.
  if (set == InstructionSet::Thumb) {
    return word == 0xbf00 || word == 0x46c0 || word == 0x8000f3af || word == 0xd4d4;
  }
  if (set == InstructionSet::Arm) {
    return word == 0xe320f000 || word == 0xe1a00000 || word == 0xd4d4d4d4;
  }
  if (set == InstructionSet::Aarch64) return word == 0xd503201f || word == 0xd4d4d4d4;
  return word == 0x13 || word == 1;
}

}  // namespace harness
