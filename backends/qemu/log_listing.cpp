#include "backends/qemu/log_listing.hpp"

#include <algorithm>

#include "harness/base/text.hpp"

namespace harness::qemu {

std::optional<uint64_t> parse_hex(std::string_view text) {
  if (text.starts_with("0x")) text.remove_prefix(2);
  return parse_number<uint64_t>(text, 16);
}

void Listing::add_line(std::string_view line) {
  constexpr std::string_view kStart = " ---- ";
  constexpr std::string_view kRawBytes = "OBJD-T: ";  // from a QEMU built with no disassembler
  if (line.starts_with(kStart)) {
    line.remove_prefix(kStart.size());
    if (const auto address = parse_hex(line.substr(0, line.find(' ')))) starts_.push_back(*address);
  } else if (line.starts_with(kRawBytes)) {
    for (size_t index = kRawBytes.size(); index + 2 <= line.size(); index += 2) {
      bytes_.push_back(static_cast<uint8_t>(parse_hex(line.substr(index, 2)).value_or(0)));
    }
  } else if (const size_t colon = line.find(":  ");
             line.starts_with("0x") && colon != std::string_view::npos) {
    add_disassembly(line.substr(colon + 3));
  }
}

// "48 8d 3d  leaq", "f04f 0100  mov.w" or "d2807d01  mov": little-endian units, then two spaces.
void Listing::add_disassembly(std::string_view columns) {
  for (const std::string_view unit : split(columns.substr(0, columns.find("  ")), ' ')) {
    std::optional<uint64_t> value = parse_hex(unit);
    if (!value) return;
    for (size_t left = unit.size() / 2; left > 0; --left, *value >>= 8U) {
      bytes_.push_back(static_cast<uint8_t>(*value));
    }
  }
}

std::vector<isa::RawInstruction> Listing::instructions() const {
  const auto offset = [&](size_t index) {
    const uint64_t wanted = index < starts_.size() ? starts_[index] - starts_.front() : UINT64_MAX;
    return static_cast<size_t>(std::min<uint64_t>(wanted, bytes_.size()));
  };
  std::vector<isa::RawInstruction> found;
  for (size_t index = 0; index < starts_.size(); ++index) {
    const size_t start = offset(index);
    const size_t end = std::max(start, offset(index + 1));
    found.push_back({starts_[index], std::span(bytes_).subspan(start, end - start)});
  }
  return found;
}

}  // namespace harness::qemu
