#include "harness/cli/option_values.hpp"

#include <array>
#include <charconv>
#include <utility>

#include "harness/base/error.hpp"
#include "harness/base/text.hpp"

namespace harness::cli {

using namespace std::chrono_literals;

namespace {

/// On its way from a handler to apply_value(), which knows the name of the option.
struct BadValue : Error {
  using Error::Error;
};

}  // namespace

void apply_value(const std::string& option, Value text, const Handler& handler) {
  try {
    handler(text);
  } catch (const BadValue& error) {
    throw Error(error.cause() + " for " + option, error.remedy());
  }
}

void reject_value(Value text, const std::string& wanted) {
  throw BadValue("bad value " + quote(text), "give " + wanted);
}

int parse_count(Value text, int min, int max) {
  const std::string_view digits = trim(text);
  const std::optional<int> count = parse_number<int>(digits);
  if (!count || *count < min || *count > max) {
    const bool is_huge = !count && !digits.empty() &&
                         digits.find_first_not_of("0123456789") == std::string_view::npos;
    reject_value(text, "a whole number from " + std::to_string(min) +
                           (max < INT_MAX || is_huge ? " to " + std::to_string(max) : " up"));
  }
  return *count;
}

Duration parse_duration(Value text, Duration bare_unit) {
  constexpr Duration kLongest = 24h * 365 * 100;
  const std::array<std::pair<std::string_view, Duration>, 5> units = {
      {{"", bare_unit}, {"ms", 1ms}, {"s", 1s}, {"m", 1min}, {"h", 1h}}};
  double number = 0;
  const char* const end = text.data() + text.size();
  const char* const stop = std::from_chars(text.data(), end, number).ptr;
  for (const auto& [suffix, unit] : units) {
    const auto duration = number * unit;
    if (trim({stop, end}) != suffix) continue;
    if (duration >= kLongest) reject_value(text, "a time under 100 years");
    if (duration > 999us) return std::chrono::duration_cast<Duration>(duration);
  }
  reject_value(text, "a time of 1ms or more, such as 500ms, 2.5s or 10m");
}

uint64_t parse_bytes(Value text) {
  const uint64_t bytes = parse_size(text).value_or(0);
  if (bytes == 0) reject_value(text, "a size, such as 64K or 512M");
  return bytes;
}

std::vector<int> parse_cpus(Value text) {
  std::optional<std::vector<int>> cpus = parse_cpu_list(text);
  if (!cpus) reject_value(text, "CPU numbers, such as 2 or 0-3,8");
  return std::move(*cpus);
}

std::string parse_output(Value text) { return text == "-" ? "/dev/stdout" : parse_text(text); }

std::string parse_text(Value text) {
  if (text.empty()) reject_value(text, "some text");
  return text;
}

Handler set_flag(bool& flag, bool value) {
  return [&flag, value](Value) { flag = value; };
}

Handler set_text(std::string& text) {
  return [&text](Value value) { text = parse_text(value); };
}

Handler add_text(std::vector<std::string>& list) {
  return [&list](Value value) { list.push_back(parse_text(value)); };
}

Option remembered_in(std::string& name, Option option) {
  option.apply = [&name, own = first_name(option), apply = option.apply](Value value) {
    name = own;
    apply(value);
  };
  return option;
}

}  // namespace harness::cli
