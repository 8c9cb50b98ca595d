// Intel's Software Developer's Manual, volume 2, chapter 2.

#include "harness/isa/x86/fields.hpp"

#include <array>
#include <string_view>

#include "harness/isa/bits.hpp"

namespace harness::isa {
namespace {

class Splitter {
 public:
  explicit Splitter(std::span<const uint8_t> bytes) : rest_(bytes) {}

  std::optional<X86Fields> split() {
    read_prefixes();
    if (rest_.empty()) return std::nullopt;
    read_opcode();
    fields_.is_wide = bit(rex_, 3) != 0;
    fields_.opcode_register = bit(rex_, 0) << 3U | field(fields_.opcode, 2, 0);
    fields_.after_opcode = rest_;
    read_operand();
    fields_.after_operand = rest_;
    return fields_;
  }

 private:
  /// 0 past the end.
  unsigned take() {
    if (rest_.empty()) return 0;
    const unsigned byte = rest_.front();
    rest_ = rest_.subspan(1);
    return byte;
  }

  void read_prefixes() {
    constexpr std::string_view kLegacy = "\x26\x2e\x36\x3e\x64\x65\x66\x67\xf0\xf2\xf3";
    for (; !rest_.empty(); take()) {
      const uint8_t byte = rest_.front();
      const bool is_rex = byte >> 4U == 4;
      if (!is_rex && kLegacy.find(static_cast<char>(byte)) == std::string_view::npos) return;
      fields_.has_rex = is_rex;
      rex_ = is_rex ? byte : 0;
      if (byte == 0x64 || byte == 0x65) fields_.has_segment = true;
      if (byte == 0x66) fields_.is_narrow = true;
      if (byte == 0x67) has_short_address_ = true;
      if (byte == 0xf2 || byte == 0xf3) fields_.repeat = byte;
    }
  }

  void read_vex(unsigned escape) {
    constexpr std::array<unsigned, 4> kRepeats = {0, 0, 0xf3, 0xf2};
    const bool is_short = escape == 0xc5;
    const unsigned first = take();
    const unsigned second = is_short ? first : take();
    if (escape == 0x62) take();
    rex_ = is_short ? bit(~first, 7) << 2U : bit(second, 7) << 3U | field(~first, 7, 5);
    fields_.is_vex = true;
    fields_.map = is_short ? 1 : field(first, 2, 0);
    fields_.third = field(~second, 6, 3);
    fields_.repeat = kRepeats[field(second, 1, 0)];
  }

  void read_opcode() {
    unsigned byte = take();
    if (byte == 0xc4 || byte == 0xc5 || byte == 0x62) {
      read_vex(byte);
      byte = take();
    } else if (byte == 0x0f) {
      fields_.map = 1;
      byte = take();
      if (byte == 0x38 || byte == 0x3a) {
        fields_.map = byte == 0x38 ? 2 : 3;
        byte = take();
      }
    }
    fields_.opcode = byte;
  }

  void read_operand() {
    const unsigned modrm = take();
    const unsigned mode = field(modrm, 7, 6);
    unsigned low = field(modrm, 2, 0);
    fields_.extension = field(modrm, 5, 3);
    fields_.reg = bit(rex_, 2) << 3U | fields_.extension;
    if (mode == 3) {
      fields_.rm = bit(rex_, 0) << 3U | low;
      return;
    }
    bool has_index = false;
    if (low == 4) {
      const unsigned sib = take();
      has_index = field(sib, 5, 3) != 4 || bit(rex_, 1) != 0;
      low = field(sib, 2, 0);
    }
    const bool has_base = mode != 0 || low != 5;
    const size_t size = mode == 2 || !has_base ? 4 : mode;
    if (size > rest_.size()) return;
    fields_.displacement = signed_number(rest_.first(size));
    rest_ = rest_.subspan(size);
    if (!has_base || has_short_address_) return;
    (has_index ? fields_.indexed_base : fields_.base) = bit(rex_, 0) << 3U | low;
  }

  std::span<const uint8_t> rest_;
  X86Fields fields_;
  unsigned rex_ = 0;
  bool has_short_address_ = false;
};

}  // namespace

std::optional<X86Fields> split_x86(std::span<const uint8_t> bytes) {
  return Splitter(bytes).split();
}

bool uses_operand(const X86Fields& fields) {
  // A bit for each column of a row of the opcode maps.
  constexpr std::array<uint16_t, 16> kOneByte = {
      0x0f0f, 0x0f0f, 0x0f0f, 0x0f0f, 0, 0, 0x0a08, 0, 0xffff, 0, 0, 0, 0x00c3, 0xff0f, 0, 0xc0c0};
  constexpr std::array<uint16_t, 16> kTwoBytes = {0x000f, 0x00ff, 0xff00, 0,      0xffff, 0xffff,
                                                  0xffff, 0xff7f, 0,      0xffff, 0xf838, 0xffff,
                                                  0x00ff, 0xffff, 0xffff, 0xffff};
  if (fields.map > 1) return true;
  return bit((fields.map == 0 ? kOneByte : kTwoBytes)[fields.opcode >> 4U], fields.opcode & 15U) !=
         0;
}

int64_t signed_number(std::span<const uint8_t> bytes) {
  if (bytes.empty() || bytes.size() > sizeof(int64_t)) return 0;
  uint64_t value = bit(bytes.back(), 7) != 0 ? ~uint64_t{0} : 0;
  for (size_t index = bytes.size(); index-- > 0;) value = value << 8U | bytes[index];
  return static_cast<int64_t>(value);
}

}  // namespace harness::isa
