#pragma once

#include <charconv>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "harness/base/lists.hpp"

namespace harness {

std::string_view trim(std::string_view text);
std::string lower_case(std::string_view text);

inline bool contains(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}

/// The list may be words in braces.
template <typename List = std::initializer_list<std::string_view>>
bool contains_any(std::string_view text, const List& parts) {
  return std::ranges::any_of(parts, [&](std::string_view part) { return contains(text, part); });
}

template <typename List = std::initializer_list<std::string_view>>
bool starts_with_any(std::string_view text, const List& starts) {
  return std::ranges::any_of(starts, [&](std::string_view each) { return text.starts_with(each); });
}

/// What follows the first `open` in `text`, up to any character of `close`. Empty with no `open`.
std::string_view between(std::string_view text, std::string_view open, std::string_view close);

/// `text` with `by` in place of each occurrence of `part`, which is not empty.
std::string replace_all(std::string text, std::string_view part, std::string_view by);

/// The pieces between separators, empty ones included.
std::vector<std::string_view> split(std::string_view text, char separator);
std::string join(const std::vector<std::string>& pieces, std::string_view separator);

/// The last name in a path, which may be one of Windows.
inline std::string_view path_tail(std::string_view path) {
  return path.substr(path.find_last_of("/\\") + 1);
}

/// Where the partner of the last ')' is, or npos.
size_t last_parenthesis(std::string_view text);

/// The integer that `text` spells in full, if it fits in T.
template <typename T>
std::optional<T> parse_number(std::string_view text, int base = 10) {
  T value{};
  const char* const end = text.data() + text.size();
  const auto [stop, failed] = std::from_chars(text.data(), end, value, base);
  if (failed != std::errc() || stop != end) return std::nullopt;
  return value;
}

/// The sorted CPUs in a list such as "0-3,8", the kernel's notation; nothing if it is malformed.
std::optional<std::vector<int>> parse_cpu_list(std::string_view text);

bool is_utf8(std::string_view text);

/// Whether it starts with one of the control characters U+0080 to U+009F, which terminals obey.
inline bool starts_with_c1(std::string_view text) {
  return text.size() > 1 && text[0] == '\xc2' && (static_cast<uint8_t>(text[1]) & 0xe0U) == 0x80;
}

/// `text` with control characters and invalid UTF-8 spelled as \xNN: one line, safe on a terminal.
std::string printable(std::string_view text);

/// printable() in single quotes, for a user's text inside a message.
std::string quote(std::string_view text);

/// The word as a POSIX shell must be given it.
std::string shell_quote(std::string_view word);

/// Text as in a URL's query: a space is '+', and all but letters, digits and "-._/:" are %XX.
std::string percent_encoded(std::string_view text);
std::string percent_decoded(std::string_view text);

/// 1234567 as "1,234,567", in any locale.
std::string with_commas(uint64_t value);

/// "1 call", "2,000 calls".
std::string plural(uint64_t count, std::string_view noun);

/// "a, b, c and 2 more", with at most `most` names.
std::string some_of(std::vector<std::string> names, size_t most);

/// The bytes in a size such as "4096", "64K", "256 MiB" or "1g"; a K is 1,024. Nothing if it is
/// malformed or too large.
std::optional<uint64_t> parse_size(std::string_view text);

/// The shortest exact form that parse_size reads: "64K".
std::string size_text(uint64_t bytes);

/// Up to `most` candidates that `name` may be a misspelling or a part of, nearest first.
std::vector<std::string> near_names(std::string_view name,
                                    const std::vector<std::string>& candidates, size_t most = 3);

/// "did you mean 'a' or 'b'?", or empty for no names.
std::string did_you_mean(const std::vector<std::string>& names);

}  // namespace harness
