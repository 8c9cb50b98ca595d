#include <algorithm>
#include <array>

#include "harness/base/text.hpp"
#include "harness/base/text_file.hpp"

namespace harness {
namespace {

using namespace std::string_view_literals;

void append_utf8(std::string& text, uint32_t code) {
  if ((code >= 0xd800 && code < 0xe000) || code > 0x10ffff) code = 0xfffd;
  const unsigned more = code < 0x80 ? 0 : code < 0x800 ? 1 : code < 0x10000 ? 2 : 3;
  text += static_cast<char>((more == 0 ? 0 : 0xff80U >> more) | code >> 6 * more);
  for (unsigned left = more; left-- > 0;) {
    text += static_cast<char>(0x80U | (code >> 6 * left & 0x3fU));
  }
}

struct CodeUnits {
  size_t size = 1;
  bool big_endian = false;
};

/// Without a mark, UTF-16 shows in the zero half of each ASCII character. The stray zeros of a
/// serial port or of a dump of memory do not keep to one half.
CodeUnits code_units_of(std::string_view bytes) {
  if (bytes.starts_with("\xff\xfe\0\0"sv)) return {4, false};
  if (bytes.starts_with("\0\0\xfe\xff"sv)) return {4, true};
  if (bytes.starts_with("\xff\xfe")) return {2, false};
  if (bytes.starts_with("\xfe\xff")) return {2, true};
  const std::string_view sample = bytes.substr(0, 4096);
  std::array<size_t, 2> zeros{};
  for (size_t index = 0; index < sample.size(); ++index) {
    if (sample[index] == '\0') ++zeros[index % 2];
  }
  const auto [fewer, more] = std::minmax(zeros[0], zeros[1]);
  if (more * 8 < sample.size() || more <= 8 * fewer) return {};
  return {2, zeros[0] > zeros[1]};
}

std::string from_code_units(std::string_view bytes, CodeUnits units) {
  const auto unit_at = [&](size_t index) {
    uint32_t unit = 0;
    for (size_t part = 0; part < units.size && index + units.size <= bytes.size(); ++part) {
      const size_t place = units.big_endian ? part : units.size - 1 - part;
      unit = unit << 8U | static_cast<uint8_t>(bytes[index + place]);
    }
    return unit;
  };
  std::string text;
  for (size_t index = 0; index + units.size <= bytes.size(); index += units.size) {
    uint32_t code = unit_at(index);
    if (code >> 10U == 0xd800U >> 10U && unit_at(index + units.size) >> 10U == 0xdc00U >> 10U) {
      index += units.size;
      code = 0x10000 + ((code & 0x3ffU) << 10U | (unit_at(index) & 0x3ffU));
    }
    append_utf8(text, code);
  }
  return text;
}

void append_windows_1252(std::string& text, std::string_view line) {
  // From 0x80 to 0x9f; the rest is Latin-1.
  constexpr std::u16string_view kOwn = u"€\x81‚ƒ„…†‡ˆ‰Š‹Œ\x8dŽ\x8f\x90‘’“”•–—˜™š›œ\x9džŸ";
  static_assert(kOwn.size() == 32);
  for (const char letter : line) {
    const uint32_t byte = static_cast<uint8_t>(letter);
    append_utf8(text, byte >= 0x80 && byte < 0xa0 ? uint32_t{kOwn[byte - 0x80]} : byte);
  }
}

/// Line by line, since a program's own output or another editor may have added to a file.
std::string from_mixed_lines(std::string_view bytes) {
  std::string text;
  while (!bytes.empty()) {
    const std::string_view line = bytes.substr(0, std::min(bytes.find('\n'), bytes.size()) + 1);
    if (is_utf8(line)) {
      text += line;
    } else {
      append_windows_1252(text, line);
    }
    bytes.remove_prefix(line.size());
  }
  return text;
}

/// Files that were joined have a mark at the start of each.
void drop_marks_and_returns(std::string& text) {
  constexpr std::string_view kMark = "\xef\xbb\xbf";
  if (!contains(text, "\r") && !contains(text, kMark)) return;
  size_t kept = 0;
  for (size_t index = 0; index < text.size(); ++index) {
    if ((kept == 0 || text[kept - 1] == '\n') && text.compare(index, kMark.size(), kMark) == 0) {
      index += kMark.size() - 1;
    } else if (text[index] != '\r' || text[index + 1] != '\n') {
      text[kept++] = text[index] == '\r' ? '\n' : text[index];
    }
  }
  text.resize(kept);
}

}  // namespace

void make_plain(std::string& bytes) {
  if (const CodeUnits units = code_units_of(bytes); units.size > 1) {
    bytes = from_code_units(bytes, units);
  }
  drop_marks_and_returns(bytes);
  if (!is_utf8(bytes)) bytes = from_mixed_lines(bytes);
}

std::string plain_text(std::string_view bytes) {
  std::string text(bytes);
  make_plain(text);
  return text;
}

}  // namespace harness
