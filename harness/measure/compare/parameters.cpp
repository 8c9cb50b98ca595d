#include "harness/measure/compare/parameters.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <optional>

#include "harness/base/error.hpp"
#include "harness/base/text.hpp"

namespace harness::measure {
namespace {

constexpr size_t kMaxCombinations = 1'000;

[[noreturn]] void refuse_so_many_values() {
  throw Error("-P gives more than " + plural(kMaxCombinations, "combination") + " of values",
              "give fewer, or a larger step as in 0..10000+500, or a factor as in 1..1000000x2");
}

struct RangeNumber {
  double value = 0;
  size_t decimals = 0;
  bool is_size = false;
};

/// "12", "-0.25" or "64K". Beyond 2^53 a step would be lost in rounding.
std::optional<RangeNumber> range_number(std::string_view text) {
  RangeNumber number;
  if (text.empty()) return std::nullopt;
  if (text.find_first_not_of("-.0123456789") != std::string_view::npos) {
    const std::optional<uint64_t> bytes = parse_size(text);
    if (!bytes) return std::nullopt;
    number = {.value = static_cast<double>(*bytes), .is_size = true};
  } else {
    const char* const end = text.data() + text.size();
    const auto [stop, failed] = std::from_chars(text.data(), end, number.value);
    if (failed != std::errc() || stop != end) return std::nullopt;
    if (contains(text, ".")) number.decimals = text.size() - text.find('.') - 1;
  }
  return std::abs(number.value) < 0x1p53 ? std::optional(number) : std::nullopt;
}

/// FIRST..LAST, with +STEP or xFACTOR.
void add_range(std::string_view text, const RangeNumber& first, Words& values) {
  const std::string_view rest = text.substr(text.find("..") + 2);
  const size_t sign = std::min(rest.find_first_of("+x*"), rest.size());
  const std::optional<RangeNumber> last = range_number(trim(rest.substr(0, sign)));
  const bool has_step = sign < rest.size();
  const bool is_factor = has_step ? rest[sign] != '+' : first.is_size || (last && last->is_size);
  const std::optional<RangeNumber> step =
      has_step ? range_number(trim(rest.substr(sign + 1))) : RangeNumber{is_factor ? 2.0 : 1.0};
  const auto refuse = [&](const char* problem) {
    throw Error("the range " + quote(text) + " of -P " + problem,
                "write it as 1..8, 0..100+25, 1..1000x10 or 4K..64M");
  };
  if (!last || !step) refuse("is malformed");
  if (last->value < first.value) refuse("ends before it starts");
  if (is_factor ? step->value <= 1 || first.value <= 0 : step->value <= 0) refuse("does not grow");
  const size_t decimals = std::max(first.decimals, is_factor ? 0 : step->decimals);
  const double slack = std::pow(10.0, -static_cast<double>(decimals)) / 1024;
  for (size_t index = 0;; ++index) {
    const auto count = static_cast<double>(index);
    const double value =
        is_factor ? first.value * std::pow(step->value, count) : first.value + step->value * count;
    if (value > last->value + slack) return;
    if (index == kMaxCombinations) refuse_so_many_values();
    add_once(values, fmt::format("{:.{}f}", std::abs(value) < slack ? 0 : value, decimals));
  }
}

/// In a list, "5m" and "1g" are more likely to be a time and a name than sizes.
bool is_plain_size(std::string_view text) {
  return text.find_first_of("kKMG") != std::string_view::npos && parse_size(text);
}

void add_item(std::string_view item, bool is_literal, Words& values) {
  const size_t dots = item.find("..");
  if (!is_literal && dots != std::string_view::npos) {
    if (const auto first = range_number(trim(item.substr(0, dots))))
      return add_range(item, *first, values);
  }
  add_once(values, !is_literal && is_plain_size(item) ? std::to_string(*parse_size(item))
                                                      : std::string(item));
}

/// A backslash keeps the next character as it is, and so the whole item.
Words values_in(std::string_view list) {
  Words values;
  std::string item;
  bool is_literal = false;
  for (size_t at = 0; at <= list.size(); ++at) {
    if (at < list.size() && list[at] != ',') {
      const bool is_escape = list[at] == '\\' && at + 1 < list.size();
      is_literal = is_literal || is_escape;
      item += list[is_escape ? ++at : at];
      continue;
    }
    add_item(is_literal ? std::string_view(item) : trim(item), is_literal, values);
    if (values.size() > kMaxCombinations) refuse_so_many_values();
    item.clear();
    is_literal = false;
  }
  return values;
}

}  // namespace

void add_parameter(std::string_view text, std::vector<Parameter>& parameters) {
  const size_t equals = std::min(text.find('='), text.size());
  const std::string name(text.substr(0, equals));
  const std::string letters = lower_case(name);
  if (name.empty() || equals + 1 >= text.size() || (name[0] >= '0' && name[0] <= '9') ||
      letters.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789_") != std::string::npos) {
    throw Error("-P " + quote(text) + " is not NAME=VALUES",
                "write it as N=1,2,4 or N=4K..64M, with letters, digits and _ in the name");
  }
  if (find_by(parameters, &Parameter::name, name) != nullptr)
    throw Error("-P gives " + quote(name) + " twice", "give its values in one list");
  parameters.push_back({name, values_in(text.substr(equals + 1))});
  size_t combinations = 1;
  for (const Parameter& parameter : parameters) combinations *= parameter.values.size();
  if (combinations > kMaxCombinations) refuse_so_many_values();
}

std::vector<Facts> combinations_of(const std::vector<Parameter>& parameters) {
  std::vector<Facts> combinations(1);
  for (const Parameter& parameter : parameters) {
    std::vector<Facts> longer;
    for (const Facts& start : combinations) {
      for (const std::string& value : parameter.values)
        longer.emplace_back(start).emplace_back(parameter.name, value);
    }
    combinations = std::move(longer);
  }
  for (Facts& combination : combinations) std::ranges::sort(combination);
  return combinations;
}

bool has_placeholder(const Words& words, const std::string& name) {
  return std::ranges::any_of(words, [&](auto& word) { return contains(word, "{" + name + "}"); });
}

std::string with_values(std::string_view text, const Facts& values) {
  std::string result;
  while (!text.empty()) {
    const size_t close = text.front() == '{' ? text.find('}') : std::string_view::npos;
    const std::string_view name = close != std::string_view::npos ? text.substr(1, close - 1) : "";
    const bool is_known = find_fact(values, name) != nullptr;
    result += is_known ? fact_text(values, name) : std::string(1, text.front());
    text.remove_prefix(is_known ? close + 1 : 1);
  }
  return result;
}

Words with_values(const Words& words, const Facts& values) {
  return transformed(words, [&](const std::string& word) { return with_values(word, values); });
}

}  // namespace harness::measure
