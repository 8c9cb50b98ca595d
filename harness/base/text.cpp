#include "harness/base/text.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <unicode/utf8.h>

#include <algorithm>
#include <cctype>
#include <numeric>
#include <tuple>

namespace harness {
namespace {

constexpr int kMostCpus = 1 << 16;

/// The length of the UTF-8 character that `text` starts with, or 0.
size_t character_length(std::string_view text) {
  size_t length = 0;
  UChar32 code = 0;
  const auto* const bytes = reinterpret_cast<const uint8_t*>(text.data());
  U8_NEXT(bytes, length, text.size(), code);
  return code < 0 ? 0 : length;
}

/// The same, and 0 for a control character.
size_t printable_length(std::string_view text) {
  const auto lead = static_cast<unsigned char>(text.front());
  return lead < 0x20 || lead == 0x7f || starts_with_c1(text) ? 0 : character_length(text);
}

/// Insertions, deletions, replacements and swaps of neighbours that turn `from` into `to`.
size_t edit_distance(std::string_view from, std::string_view to) {
  std::vector<size_t> before(to.size() + 1);
  std::vector<size_t> last(to.size() + 1);
  std::vector<size_t> row(to.size() + 1);
  std::iota(last.begin(), last.end(), size_t{0});
  for (size_t i = 1; i <= from.size(); ++i) {
    row[0] = i;
    for (size_t j = 1; j <= to.size(); ++j) {
      const size_t replace = last[j - 1] + (from[i - 1] == to[j - 1] ? 0 : 1);
      row[j] = std::min({last[j] + 1, row[j - 1] + 1, replace});
      if (i > 1 && j > 1 && from[i - 1] == to[j - 2] && from[i - 2] == to[j - 1]) {
        row[j] = std::min(row[j], before[j - 2] + 1);
      }
    }
    before.swap(last);
    last.swap(row);
  }
  return last.back();
}

}  // namespace

std::string_view trim(std::string_view text) {
  constexpr std::string_view kSpace = " \t\r\n";
  const size_t first = text.find_first_not_of(kSpace);
  if (first == std::string_view::npos) return {};
  return text.substr(first, text.find_last_not_of(kSpace) - first + 1);
}

std::string lower_case(std::string_view text) {
  std::string lowered(text);
  for (char& letter : lowered) {
    if (letter >= 'A' && letter <= 'Z') letter = static_cast<char>(letter - 'A' + 'a');
  }
  return lowered;
}

std::string_view between(std::string_view text, std::string_view open, std::string_view close) {
  const size_t start = text.find(open);
  if (start == std::string_view::npos) return {};
  text.remove_prefix(start + open.size());
  return text.substr(0, text.find_first_of(close));
}

std::string replace_all(std::string text, std::string_view part, std::string_view by) {
  for (size_t at = 0; (at = text.find(part, at)) != std::string::npos; at += by.size()) {
    text.replace(at, part.size(), by);
  }
  return text;
}

std::vector<std::string_view> split(std::string_view text, char separator) {
  std::vector<std::string_view> pieces;
  for (;;) {
    const size_t end = text.find(separator);
    pieces.push_back(text.substr(0, end));
    if (end == std::string_view::npos) return pieces;
    text.remove_prefix(end + 1);
  }
}

std::string join(const std::vector<std::string>& pieces, std::string_view separator) {
  return fmt::to_string(fmt::join(pieces, separator));
}

size_t last_parenthesis(std::string_view text) {
  int depth = 0;
  for (size_t index = text.rfind(')') + 1; index-- > 0;) {
    if (text[index] == ')') ++depth;
    if (text[index] == '(' && --depth == 0) return index;
  }
  return std::string_view::npos;
}

std::optional<std::vector<int>> parse_cpu_list(std::string_view text) {
  std::vector<int> cpus;
  for (const std::string_view range : split(trim(text), ',')) {
    const std::vector<std::string_view> ends = split(range, '-');
    const auto first = parse_number<int>(trim(ends.front()));
    const auto last = parse_number<int>(trim(ends.back()));
    if (ends.size() > 2 || !first || !last || *first > *last || *last >= kMostCpus) {
      return std::nullopt;
    }
    for (int cpu = *first; cpu <= *last; ++cpu) cpus.push_back(cpu);
  }
  sort_unique(cpus);
  return cpus;
}

bool is_utf8(std::string_view text) {
  while (!text.empty()) {
    const size_t length = character_length(text);
    if (length == 0) return false;
    text.remove_prefix(length);
  }
  return true;
}

std::string printable(std::string_view text) {
  std::string shown;
  while (!text.empty()) {
    const size_t length = printable_length(text);
    if (length == 0) shown += fmt::format("\\x{:02x}", static_cast<uint8_t>(text.front()));
    shown += text.substr(0, length);
    text.remove_prefix(std::max<size_t>(length, 1));
  }
  return shown;
}

std::string shell_quote(std::string_view word) {
  return "'" + replace_all(std::string(word), "'", R"('\'')") + "'";
}

std::string quote(std::string_view text) {
  constexpr size_t kLongestQuote = 4096;  // any path fits
  const bool is_long = text.size() > kLongestQuote;
  return '\'' + printable(text.substr(0, kLongestQuote)) + (is_long ? "...'" : "'");
}

std::string percent_encoded(std::string_view text) {
  std::string encoded;
  for (const char letter : text) {
    const auto byte = static_cast<unsigned char>(letter);
    if (letter == ' ' || (byte < 0x80 && std::isalnum(byte) != 0) ||
        contains("-._/:", {&letter, 1})) {
      encoded += letter == ' ' ? '+' : letter;
    } else {
      encoded += fmt::format("%{:02X}", byte);
    }
  }
  return encoded;
}

std::string percent_decoded(std::string_view text) {
  std::string decoded;
  for (size_t index = 0; index < text.size(); ++index) {
    const auto byte = text[index] == '%' && index + 2 < text.size()
                          ? parse_number<uint8_t>(text.substr(index + 1, 2), 16)
                          : std::nullopt;
    decoded += byte ? static_cast<char>(*byte) : text[index] == '+' ? ' ' : text[index];
    if (byte) index += 2;
  }
  return decoded;
}

std::string with_commas(uint64_t value) { return fmt::format("{}", fmt::group_digits(value)); }

std::string some_of(std::vector<std::string> names, size_t most) {
  if (names.size() <= most) return join(names, ", ");
  const size_t more = names.size() - most;
  names.resize(most);
  return join(names, ", ") + " and " + with_commas(more) + " more";
}

std::string plural(uint64_t count, std::string_view noun) {
  return with_commas(count) + " " + std::string(noun) + (count == 1 ? "" : "s");
}

std::optional<uint64_t> parse_size(std::string_view text) {
  constexpr std::string_view kPrefixes = "kmg";
  text = trim(text);
  const size_t digits = std::min(text.find_first_not_of("0123456789"), text.size());
  const std::optional<uint64_t> number = parse_number<uint64_t>(text.substr(0, digits));
  const std::string unit = lower_case(trim(text.substr(digits)));
  if (!number || unit.empty() || unit == "b") return number;
  const size_t prefix = kPrefixes.find(unit.front());
  const std::string rest = unit.substr(1);
  if (prefix == std::string_view::npos || (!rest.empty() && rest != "b" && rest != "ib")) {
    return std::nullopt;
  }
  const size_t shift = 10 * (prefix + 1);
  return *number <= UINT64_MAX >> shift ? std::optional(*number << shift) : std::nullopt;
}

std::string size_text(uint64_t bytes) {
  std::string unit;
  for (const char prefix : {'K', 'M', 'G'}) {
    if (bytes == 0 || bytes % 1024 != 0) break;
    bytes /= 1024;
    unit = prefix;
  }
  return std::to_string(bytes) + unit;
}

std::vector<std::string> near_names(std::string_view name,
                                    const std::vector<std::string>& candidates, size_t most) {
  const std::string wanted = lower_case(name);
  const size_t allowed = std::clamp<size_t>(wanted.size() / 3, 1, 3);
  std::vector<std::tuple<size_t, size_t, std::string>> ranked;
  for (const std::string& candidate : candidates) {
    const std::string other = lower_case(candidate);
    const size_t gap =
        std::max(other.size(), wanted.size()) - std::min(other.size(), wanted.size());
    size_t distance = gap <= allowed ? edit_distance(wanted, other) : allowed + 1;
    if (other.ends_with("::" + wanted)) distance = 0;
    if (distance <= allowed || (wanted.size() >= 3 && other.find(wanted) != std::string::npos)) {
      ranked.emplace_back(std::min(distance, allowed + 1), gap, candidate);
    }
  }
  sort_unique(ranked);
  ranked.resize(std::min(most, ranked.size()));
  return transformed(ranked, [](const auto& each) { return std::get<2>(each); });
}

std::string did_you_mean(const std::vector<std::string>& names) {
  std::string text;
  for (const std::string& name : names) {
    text += &name == &names.front() ? "did you mean " : &name == &names.back() ? " or " : ", ";
    text += quote(name);
  }
  return text.empty() ? text : text + "?";
}

}  // namespace harness
