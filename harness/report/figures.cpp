#include "harness/report/figures.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "harness/analysis/compare/per_item.hpp"
#include "harness/base/file.hpp"
#include "harness/base/rounding.hpp"
#include "harness/base/text.hpp"
#include "harness/result/regions.hpp"

namespace harness {
namespace {

std::string choose(Charset charset, const char* unicode, const char* ascii) {
  return charset == Charset::Unicode ? unicode : ascii;
}

std::string three_digits(double value) {
  if (value >= 99.95) return whole_text(value);
  return fmt::format("{:.{}f}", value, value >= 9.995 ? 1 : 2);
}

/// Two decimals, or more if that is what it takes to show two digits.
std::string small_text(double value) { return fmt::format("{:.{}f}", value, decimals_for(value)); }

std::string time_text(double nanoseconds, Charset charset) {
  const std::array<std::string, 4> units = {"ns", choose(charset, "µs", "us"), "ms", "s"};
  size_t unit = 0;
  for (; nanoseconds >= 999.5 && unit + 1 < units.size(); ++unit) nanoseconds /= 1000;
  const bool is_whole = unit == 0 && std::floor(nanoseconds) == nanoseconds;
  return (is_whole ? whole_text(nanoseconds) : three_digits(nanoseconds)) + " " + units[unit];
}

}  // namespace

std::string bound_sign(Bound bound, Charset charset) {
  if (bound == Bound::None) return "";
  if (bound == Bound::Neither) return choose(charset, "≈", "~");
  return bound == Bound::Lower ? choose(charset, "≥", ">=") : choose(charset, "≤", "<=");
}

std::string decimal_text(double value, int decimals) {
  const std::string text = fmt::format("{:.{}f}", std::abs(value), decimals);
  const size_t point = text.find('.');
  const size_t last = text.find_last_not_of('0');
  const std::optional<uint64_t> whole = parse_number<uint64_t>(text.substr(0, point));
  return (value < 0 ? "-" : "") + (whole ? with_commas(*whole) : whole_text(std::abs(value))) +
         (last > point ? text.substr(point, last + 1 - point) : "");
}

int decimals_for(double difference) {
  if (difference == 0) return 2;
  return static_cast<int>(std::clamp(1 - std::floor(std::log10(std::abs(difference))), 2.0, 12.0));
}

std::string amount_text(double value, const Quantity& quantity, Charset charset) {
  const std::string& unit = quantity.counter.unit;
  const std::string sign = value < 0 ? "-" : "";
  value = std::abs(value);
  if (unit == kNanoseconds) return sign + time_text(value, charset);
  if (event_of(quantity) == "ipc") return sign + small_text(value);
  const std::string number = std::floor(value) == value ? whole_text(value)
                             : value < 1                ? small_text(value)
                                                        : three_digits(value);
  return sign + number + (unit.empty() ? "" : unit == "bytes" ? " B" : " " + unit);
}

std::string value_text(const Quantity& quantity, Charset charset) {
  return bound_sign(quantity.counter.bound, charset) +
         amount_text(quantity.counter.value.value_or(0), quantity, charset);
}

std::string interval_text(const Quantity& quantity, Charset charset) {
  if (!quantity.uncertainty || !(quantity.counter.value > 0)) return "";
  const double percent = 100 * margin_of(*quantity.uncertainty) / *quantity.counter.value;
  const std::string sign = choose(charset, "±", "+-");
  if (percent == 0) return are_alike(quantity.counter.source, Source::Measured) ? sign + "0%" : "";
  if (percent < 0.1) return sign + "<0.1%";
  return fmt::format("{}{:.{}f}%", sign, percent, percent < 9.95 ? 1 : 0);
}

std::string ratio_text(const Quantity& baseline, const Quantity& quantity, const Change& change,
                       Charset charset) {
  if (baseline.counter.unit != quantity.counter.unit) return "?";
  const std::string sign = bound_sign(change.bound, charset);
  if (baseline.counter.value == quantity.counter.value)
    return sign.empty() ? "=" : sign + "1" + choose(charset, "×", "x");
  if (!change.ratio) return "from 0";
  const double ratio = *change.ratio;
  if (std::abs(ratio - 1) < 0.01) return sign + growth_text(ratio);
  const std::string number = ratio == 0      ? "0"
                             : ratio < 0.001 ? "<0.001"
                             : ratio < 0.01  ? fmt::format("{:.3f}", ratio)
                                             : three_digits(ratio);
  return sign + number + choose(charset, "×", "x");
}

std::string growth_text(double ratio) {
  const double percent = std::abs(ratio - 1) * 100;
  if (percent == 0) return "0%";
  const int decimals = std::clamp(static_cast<int>(-std::floor(std::log10(percent))), 2, 15);
  return fmt::format("{}{:.{}f}%", ratio < 1 ? '-' : '+', percent, decimals);
}

Cell change_cell(uint64_t before, uint64_t after) {
  if (after > before) return {"+" + with_commas(after - before), Style::Caution};
  if (after < before) return {"-" + with_commas(before - after), Style::Good};
  return {"0", Style::Faint};
}

std::string share_text(double part, double whole) {
  if (part == 0) return "0%";
  const double percent = 100 * part / whole;
  if (percent < 1) return "<1%";
  return percent > 99 && part < whole ? ">99%" : fmt::format("{:.0f}%", percent);
}

std::string whole_text(double value) {
  if (value >= 0x1p64) return fmt::format("{:.3e}", value);
  return with_commas(nearest_count(value));
}

std::string plain_number(double value) {
  if (std::floor(value) == value) return fmt::format("{:.0f}", value);
  const auto magnitude = static_cast<int>(std::floor(std::log10(std::abs(value))));
  std::string text = fmt::format("{:.{}f}", value, std::clamp(9 - magnitude, 3, 24));
  text.erase(text.find_last_not_of('0') + 1);
  if (text.ends_with('.')) text.pop_back();
  return text;
}

std::string unavailable_text(const Counter& counter) {
  return counter.reason + (counter.remedy.empty() ? "" : "; " + counter.remedy);
}

std::string place_of(const std::string& module, const std::string& file, uint32_t line) {
  if (file.empty()) return file_name(module);
  return file_name(file) + (line != 0 ? ":" + std::to_string(line) : "");
}

std::string per_text(Per per, const Run& run) {
  if (per == Per::Total) return "";
  return per == Per::Item && has_benchmarks(run) ? "per iteration"
                                                 : "per " + std::string(to_string(per));
}

bool lists_regions(const Run& run) {
  constexpr size_t kFewRegions = 12;
  return run.regions.size() > kFewRegions || has_framework(run);
}

std::string parameter_text(const std::string& value) {
  const std::optional<uint64_t> number = parse_number<uint64_t>(value);
  return number && !value.starts_with('0') ? size_text(*number) : value;
}

std::string mark_text(size_t number, Charset charset) {
  constexpr std::array<std::string_view, 10> kRaised = {"⁰", "¹", "²", "³", "⁴",
                                                        "⁵", "⁶", "⁷", "⁸", "⁹"};
  const std::string digits = std::to_string(number);
  if (charset == Charset::Ascii) return "[" + digits + "]";
  std::string text;
  for (const char digit : digits) text += kRaised.at(static_cast<size_t>(digit - '0'));
  return text;
}

}  // namespace harness
