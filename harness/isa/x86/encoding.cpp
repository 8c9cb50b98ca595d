// The opcode maps: Intel's Software Developer's Manual, volume 2, appendix A, in 64-bit mode.

#include "harness/isa/x86/encoding.hpp"

#include <algorithm>

namespace harness::isa::x86 {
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

/// Fills in an Encoding. Bytes past the end read as 0, and make the instruction too long.
class Splitter {
 public:
  Splitter(std::string_view bytes, Encoding& encoding)
      : bytes_(bytes.substr(0, kMaxLength)), encoding_(encoding) {}

  void run() {
    char layout = read_prefixes();
    if (layout == 'e') layout = read_escape();
    if (layout == 'g') layout = (peek() & 0x30U) != 0 ? 'm' : encoding_.opcode == 0xf6 ? 'B' : 'Z';
    read_modrm(layout);
    encoding_.immediate_size = immediate_size(layout);
    const size_t length = offset_ + encoding_.displacement_size + encoding_.immediate_size;
    if (layout != 'x' && length <= bytes_.size()) {
      encoding_.bytes = {bytes_.data(), length};
    } else {
      encoding_ = {};
    }
  }

 private:
  [[nodiscard]] uint8_t peek() const {
    return offset_ < bytes_.size() ? static_cast<uint8_t>(bytes_[offset_]) : 0;
  }
  uint8_t take() {
    const uint8_t byte = peek();
    ++offset_;
    return byte;
  }

  void add_legacy_prefix(uint8_t byte) {
    if (byte == 0x64) encoding_.prefixes |= Encoding::Fs;
    if (byte == 0x65) encoding_.prefixes |= Encoding::Gs;
    if (byte == 0x67) encoding_.prefixes |= Encoding::AddressSize;
    if (byte == 0x66) {
      encoding_.prefixes |= Encoding::OperandSize;
      encoding_.mandatory_prefix = std::max<uint8_t>(encoding_.mandatory_prefix, 1);
    } else if (byte == 0xf2 || byte == 0xf3) {
      encoding_.prefixes |= Encoding::Repeat;
      encoding_.mandatory_prefix = byte == 0xf3 ? 2 : 3;
    }
  }

  /// Also reads the first byte of the opcode, and returns its layout.
  char read_prefixes() {
    uint8_t rex = 0;  // it counts only as the last prefix
    uint8_t byte = take();
    for (; kFirstMap[byte] == 'p' || kFirstMap[byte] == 'r'; byte = take()) {
      rex = kFirstMap[byte] == 'r' ? byte : 0;
      if (rex == 0) add_legacy_prefix(byte);
    }
    if (rex != 0) encoding_.prefixes |= Encoding::Rex;
    encoding_.wrxb = rex & 15U;
    encoding_.opcode = byte;
    return kFirstMap[byte];
  }

  uint8_t read_opcode(unsigned map) {
    const uint8_t byte = take();
    encoding_.opcode = static_cast<uint16_t>(map << 8U | byte);
    return byte;
  }

  char read_escape() {
    if (encoding_.opcode == 0x8f && field(peek(), 4, 0) < 8) return 'm';  // POP, not XOP
    if (encoding_.opcode != 0x0f) return read_vex(encoding_.opcode);
    const uint8_t second = read_opcode(1);
    if (kSecondMap[second] != 'e') return kSecondMap[second];
    read_opcode(second == 0x3a ? 3 : 2);
    return second == 0x3a ? 'B' : 'm';
  }

  char read_vex(unsigned escape) {
    const unsigned first = take();
    const bool is_short = escape == 0xc5;
    const unsigned second = is_short ? first : take();
    const unsigned map = is_short ? 1 : field(first, escape == 0x62 ? 2 : 4, 0);
    encoding_.prefixes |= Encoding::Vex;
    encoding_.wrxb = static_cast<uint8_t>(is_short ? bit(~first, 7) << 2U
                                                   : bit(second, 7) << 3U | field(~first, 7, 5));
    encoding_.vvvv = static_cast<uint8_t>(field(~second, 6, 3));
    encoding_.mandatory_prefix = second & 3U;
    if (escape == 0x62) {
      encoding_.prefixes |= Encoding::Evex;
      encoding_.evex_length = static_cast<uint8_t>(field(take(), 6, 5));
    }
    const uint8_t opcode = read_opcode(map);
    if (map == 1) return kSecondMap[opcode] == 'B' ? 'B' : opcode == 0x77 ? '.' : 'm';
    if (map == 3 || map == 8) return 'B';
    if (map == 10) return 'D';
    return map == 2 || map == 5 || map == 6 || map == 9 ? 'm' : 'x';
  }

  void read_modrm(char layout) {
    if (layout != 'm' && layout != 'B' && layout != 'Z' && layout != 'D' && layout != 'q' &&
        layout != 'c') {
      return;
    }
    encoding_.modrm_at = static_cast<uint8_t>(offset_);
    const uint8_t modrm = encoding_.modrm = layout == 'c' ? take() | 0xc0U : take();
    const unsigned mode = field(modrm, 7, 6);
    if (mode == 3) return;
    const unsigned base = ((modrm & 7U) == 4 ? take() : modrm) & 7U;
    encoding_.displacement_size = mode == 1 ? 1 : mode == 2 || base == 5 ? 4 : 0;
  }

  [[nodiscard]] uint8_t immediate_size(char layout) const {
    switch (layout) {
      case 'b':
      case 'B':
        return 1;
      case 'w':
        return 2;
      case 'q':
        return encoding_.has(Encoding::OperandSize) || encoding_.mandatory_prefix == 3 ? 2 : 0;
      case 't':
        return 3;
      case 'd':
      case 'D':
        return 4;
      case 'z':
      case 'Z':
        return std::min<uint8_t>(encoding_.operand_size(), 4);
      case 'v':
        return encoding_.operand_size();
      case 'a':
        return encoding_.has(Encoding::AddressSize) ? 4 : 8;
      default:
        return 0;
    }
  }

  std::string_view bytes_;
  Encoding& encoding_;
  size_t offset_ = 0;
};

}  // namespace

Encoding split(std::string_view bytes) {
  Encoding encoding;
  Splitter(bytes, encoding).run();
  return encoding;
}

Encoding::Address Encoding::address_registers() const {
  if ((modrm & 7U) != 4) return {.base = is_rip_relative() ? kPc : rm()};
  const unsigned sib = byte(modrm_at + 1U);
  const Register index = extend(field(sib, 5, 3), 1);
  return {.base = modrm < 0x40 && (sib & 7U) == 5 ? kNoRegister : extend(sib, 0),
          .index = index == Rsp ? kNoRegister : index,
          .scale = static_cast<uint8_t>(field(sib, 7, 6))};
}

int64_t Encoding::number(size_t offset, size_t size) const {
  if (size == 0) return 0;
  uint64_t value = bit(byte(offset + size - 1), 7) != 0 ? ~uint64_t{0} : 0;
  while (size-- > 0) value = value << 8U | byte(offset + size);
  return static_cast<int64_t>(value);
}

}  // namespace harness::isa::x86
