#include "harness/result/wire/record.hpp"

#include <algorithm>
#include <vector>

#include "harness/base/text.hpp"
#include "harness/core/wire.h"

namespace harness {
namespace {

/// The encoder's own, so that there is one definition.
uint32_t checksum_of(std::string_view text) {
  HarnessWire wire = {[](void*, const char*, size_t) {}, nullptr, 0, 0, UINT32_MAX};
  for (const char byte : text) harness_wire_byte(&wire, byte);
  return ~wire.checksum;
}

}  // namespace

std::string WireRecord::text(std::string_view key) const { return value_or(fields, key, ""); }

std::optional<uint64_t> WireRecord::number(std::string_view key) const {
  return parse_number<uint64_t>(text(key));
}

std::optional<int> WireRecord::status(std::string_view key) const {
  constexpr uint64_t kGreatest = 255;
  if (!fields.contains(key)) return std::nullopt;
  return static_cast<int>(std::min(number(key).value_or(kGreatest), kGreatest));
}

WireLine parse_wire_line(std::string_view line) {
  if (!line.starts_with(kWireTag)) return {};
  const size_t star = line.find(" *");
  const std::vector<std::string_view> words = split(line.substr(0, star), ' ');
  const auto version = parse_number<unsigned>(words.front().substr(kWireTag.size()));
  if (!version) return {};

  WireLine damaged{.kind = WireLine::Kind::Damaged};
  const bool is_whole = star != std::string_view::npos &&
                        parse_number<uint32_t>(line.substr(star + 2, kWireChecksumDigits), 16) ==
                            checksum_of(line.substr(0, star));
  // A shell's prompt may be "[me@harness2 ~]$".
  const bool has_stream = words.size() < 2 || words[1].find_first_of("0123456789") == 0;
  const bool is_unlike_record = !has_stream && star == std::string_view::npos;
  if (is_unlike_record && (*version <= kWireVersion || contains(words[1], "]"))) return {};
  if (*version > kWireVersion) return {.kind = WireLine::Kind::NewerVersion, .version = *version};
  if (!is_whole || words.size() < 4) return damaged;
  const auto stream = parse_number<uint64_t>(words[1]);
  const auto sequence = parse_number<uint64_t>(words[2]);
  if (!stream || !sequence) return damaged;

  WireRecord record{.stream = *stream, .sequence = *sequence, .type = std::string(words[3])};
  for (size_t index = 4; index < words.size(); ++index) {
    const size_t equals = words[index].find('=');
    if (equals == std::string_view::npos) continue;
    record.fields.emplace(words[index].substr(0, equals),
                          percent_decoded(words[index].substr(equals + 1)));
  }
  return {.kind = WireLine::Kind::Record, .record = std::move(record)};
}

}  // namespace harness
