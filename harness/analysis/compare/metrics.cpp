#include "harness/analysis/compare/metrics.hpp"

#include <array>
#include <string_view>

#include "harness/analysis/compare/comparable.hpp"
#include "harness/result/event_list.hpp"

namespace harness {
namespace {

struct Ratio {
  std::string_view counter;
  std::string_view divisor;
  std::string_view unit;
  bool is_percentage;
};

constexpr std::array<Ratio, 12> kRatios = {{
    {"instructions", "cycles", "insn per cycle", false},
    {"branches", "instructions", "of all instructions", true},
    {"branch-misses", "branches", "of all branches", true},
    {"cache-misses", "cache-references", "of all cache refs", true},
    {"L1-dcache-load-misses", "L1-dcache-loads", "of all L1-dcache accesses", true},
    {"L1-icache-load-misses", "L1-icache-loads", "of all L1-icache accesses", true},
    {"LLC-load-misses", "LLC-loads", "of all LL-cache accesses", true},
    {"dTLB-load-misses", "dTLB-loads", "of all dTLB cache accesses", true},
    {"iTLB-load-misses", "iTLB-loads", "of all iTLB cache accesses", true},
    {"branch-load-misses", "branch-loads", "of all branches", true},
    {"stalled-cycles-frontend", "cycles", "frontend cycles idle", true},
    {"stalled-cycles-backend", "cycles", "backend cycles idle", true},
}};

/// What `dividend` may be divided by. `modifiers` is null to accept any.
std::optional<double> divisor_of(const Counter& dividend, const std::vector<Counter>& counters,
                                 std::string_view event, const std::string* modifiers) {
  for (const Counter& counter : counters) {
    const Event name = parse_event(counter.name);
    if (canonical_event(name.base) == event &&
        (modifiers == nullptr || name.modifiers == *modifiers) && counter.value > 0 &&
        are_of_one_run(counter, dividend)) {
      return counter.value;
    }
  }
  return std::nullopt;
}

Metric rate(double per_second) {
  constexpr std::array<std::string_view, 4> kUnits = {"/sec", "K/sec", "M/sec", "G/sec"};
  size_t unit = 0;
  for (; per_second >= 1000 && unit + 1 < kUnits.size(); ++unit) per_second /= 1000;
  return {per_second, std::string(kUnits[unit])};
}

}  // namespace

std::optional<Metric> derive_metric(const Counter& counter, const std::vector<Counter>& counters,
                                    std::optional<double> elapsed_ns) {
  if (!counter.value) return std::nullopt;
  const double value = *counter.value;
  const Event name = parse_event(counter.name);
  const std::string event = canonical_event(name.base);
  if (event == "task-clock" || event == "cpu-clock") {
    if (elapsed_ns > 0) return Metric{value / *elapsed_ns, "CPUs utilized"};
    return std::nullopt;
  }
  for (const Ratio& ratio : kRatios) {
    if (ratio.counter != event) continue;
    if (const auto divisor = divisor_of(counter, counters, ratio.divisor, &name.modifiers)) {
      return Metric{value / *divisor * (ratio.is_percentage ? 100 : 1), std::string(ratio.unit),
                    ratio.is_percentage};
    }
  }
  std::optional<double> busy_ns = divisor_of(counter, counters, "task-clock", nullptr);
  if (!busy_ns) busy_ns = divisor_of(counter, counters, "cpu-clock", nullptr);
  if (!busy_ns || !counter.unit.empty()) return std::nullopt;
  if (event == "cycles") return Metric{value / *busy_ns, "GHz"};
  return rate(value / *busy_ns * 1e9);
}

}  // namespace harness
