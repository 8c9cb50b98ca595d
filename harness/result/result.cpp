#include "harness/result/result.hpp"

#include <array>

#include "harness/base/lists.hpp"
#include "harness/result/regions.hpp"

namespace harness {

std::string_view to_string(Source source) {
  constexpr std::array<std::string_view, 5> kNames = {"measured", "scaled", "exact", "modelled",
                                                      "unavailable"};
  return kNames.at(static_cast<size_t>(source));
}

std::string_view to_string(Bound bound) {
  constexpr std::array<std::string_view, 4> kNames = {"", "lower", "upper", "approximate"};
  return kNames.at(static_cast<size_t>(bound));
}

Bound combine(Bound first, Bound second) {
  if (first == Bound::None || first == second) return second;
  return second == Bound::None ? first : Bound::Neither;
}

Counter counted(std::string name, uint64_t value, Source source, std::string unit) {
  return {.name = std::move(name),
          .value = static_cast<double>(value),
          .source = source,
          .unit = std::move(unit)};
}

Counter unsupported(std::string name, std::string reason, std::string remedy) {
  return {.name = std::move(name),
          .reason = std::move(reason),
          .remedy = std::move(remedy),
          .supported = false};
}

const Counter* find_counter(const std::vector<Counter>& counters, std::string_view name) {
  return find_by(counters, &Counter::name, name);
}

std::optional<uint64_t> find_sum(const Sums& sums, std::string_view name) {
  for (const auto& [key, total] : sums) {
    if (key == name) return total;
  }
  return std::nullopt;
}

const Fact* find_fact(const Facts& facts, std::string_view name) {
  for (const auto& [key, fact] : facts) {
    if (key == name) return &fact;
  }
  return nullptr;
}

std::string fact_text(const Facts& facts, std::string_view name) {
  const Fact* const fact = find_fact(facts, name);
  if (const auto* text = std::get_if<std::string>(fact)) return *text;
  if (const auto* number = std::get_if<int64_t>(fact)) return std::to_string(*number);
  if (const auto* flag = std::get_if<bool>(fact)) return *flag ? "yes" : "no";
  return "";
}

std::optional<double> mean_of(const Region& region, const Counter& counter) {
  if (!counter.value || region.outermost == 0 || is_peak(counter)) return std::nullopt;
  return *counter.value / static_cast<double>(region.outermost);
}

std::optional<double> per_item(const Region& region, const Counter& counter) {
  if (is_peak(counter)) return std::nullopt;
  if (!counter.value || !has_items(region)) return std::nullopt;
  return *counter.value / static_cast<double>(region.items);
}

void warn(Run& run, std::string warning) { add_once(run.warnings, std::move(warning)); }

void mark_incomplete(Run& run, std::string warning) {
  run.complete = false;
  warn(run, std::move(warning));
}

}  // namespace harness
