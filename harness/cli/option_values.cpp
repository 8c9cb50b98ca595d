#include "harness/cli/option_values.hpp"

#include <array>
#include <charconv>
#include <utility>

#include "harness/base/error.hpp"
#include "harness/base/text.hpp"

namespace harness::cli {

using namespace std::chrono_literals;

void reject_value(const std::string& option, const std::string& text, const std::string& wanted) {
  throw Error("bad value " + quote(text) + " for " + option, "give " + wanted);
}

int parse_count(const std::string& option, const std::string& text, int least, int most) {
  const std::string_view digits = trim(text);
  const std::optional<int> count = parse_number<int>(digits);
  if (!count || *count < least || *count > most) {
    const bool is_huge = !count && !digits.empty() &&
                         digits.find_first_not_of("0123456789") == std::string_view::npos;
    reject_value(option, text,
                 "a whole number from " + std::to_string(least) +
                     (most < INT_MAX || is_huge ? " to " + std::to_string(most) : " up"));
  }
  return *count;
}

Duration parse_duration(const std::string& option, const std::string& text, Duration bare_unit) {
  constexpr Duration kLongest = 24h * 365 * 100;
  const std::array<std::pair<std::string_view, Duration>, 5> units = {
      {{"", bare_unit}, {"ms", 1ms}, {"s", 1s}, {"m", 1min}, {"h", 1h}}};
  double number = 0;
  const char* const end = text.data() + text.size();
  const char* const stop = std::from_chars(text.data(), end, number).ptr;
  for (const auto& [suffix, unit] : units) {
    const auto duration = number * unit;
    if (trim({stop, end}) != suffix) continue;
    if (duration >= kLongest) reject_value(option, text, "a time under 100 years");
    if (duration > 999us) return std::chrono::duration_cast<Duration>(duration);
  }
  reject_value(option, text, "a time of 1ms or more, such as 500ms, 2.5s or 10m");
}

uint64_t parse_bytes(const std::string& option, const std::string& text) {
  const uint64_t bytes = parse_size(text).value_or(0);
  if (bytes == 0) reject_value(option, text, "a size, such as 64K or 512M");
  return bytes;
}

std::vector<int> parse_cpus(const std::string& option, const std::string& text) {
  std::optional<std::vector<int>> cpus = parse_cpu_list(text);
  if (!cpus) reject_value(option, text, "CPU numbers, such as 2 or 0-3,8");
  return std::move(*cpus);
}

std::string parse_output(const std::string& option, const std::string& text) {
  return text == "-" ? "/dev/stdout" : parse_text(option, text);
}

std::string parse_text(const std::string& option, const std::string& text) {
  if (text.empty()) reject_value(option, text, "some text");
  return text;
}

}  // namespace harness::cli
