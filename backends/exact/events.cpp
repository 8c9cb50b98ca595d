#include "backends/exact/events.hpp"

#include <algorithm>
#include <array>

#include "backends/exact/shared/linux_abi.hpp"
#include "harness/base/text.hpp"
#include "harness/timing/events.hpp"

namespace harness::exact {
namespace {

struct ExactEvent {
  std::string_view name;
  std::string_view description;
  uint64_t trace::Counts::* count;
  uint64_t divisor;
};

constexpr std::array<ExactEvent, 3> kExactEvents = {{
    {"instructions", "instructions retired in user code", &trace::Counts::instructions, 1},
    {"branches", "jumps, calls and returns, taken or not", &trace::Counts::branches, 1},
    {"rep-iterations", "turns of x86's repeated string instructions", &trace::Counts::rep_halves,
     2},
}};

const ExactEvent* find_exact_event(const Event& event) {
  const std::string name = canonical_event(lower_case(event.base));
  const auto* const found = std::find_if(kExactEvents.begin(), kExactEvents.end(),
                                         [&](const ExactEvent& row) { return row.name == name; });
  return found != kExactEvents.end() ? found : nullptr;
}

bool wants_kernel(const Event& event) {
  return has_modifier(event, 'k') || has_modifier(event, 'h') || has_modifier(event, 'G');
}

std::optional<Counter> refuse_natively(const Event& event) {
  if (counts(event)) return std::nullopt;
  if (is_kept_by_kernel(event)) {
    return unsupported(event.name, "it would be the engine's, not the program's",
                       "measure it with --backend perf");
  }
  if (is_modelled(event) && !wants_kernel(event)) {
    return unsupported(event.name, "the native backend has no such counter",
                       "--backend qemu models it, if -e names it");
  }
  return unsupported(event.name,
                     wants_kernel(event) ? "the native backend sees user code only"
                                         : "the native backend has no such counter",
                     "use --backend perf on a machine with a PMU");
}

}  // namespace

bool is_kept_by_kernel(const Event& event) {
  const std::string name = canonical_event(lower_case(event.base));
  return name.ends_with("-clock") || name.ends_with("-faults") || name.ends_with("-switches") ||
         name.ends_with("_time") || name == "cpu-migrations";
}

bool counts(const Event& event) {
  return find_exact_event(event) != nullptr && !wants_kernel(event);
}

std::optional<Counter> refuse_event(const Event& event, const Target& target, Method method,
                                    const Modelling& modelling) {
  if (method == Method::Native) return refuse_natively(event);
  if (is_modelled(event) && (is_bare_metal(target) || !wants_kernel(event))) {
    if (method != Method::Log) return refuse_model(event, modelling);
    return unsupported(event.name, "QEMU's log shows too little to model it",
                       "use a QEMU with plugins, which harness setup gets");
  }
  if (is_bare_metal(target) && is_kept_by_kernel(event)) {
    return unsupported(event.name, "bare metal has no kernel to count it", "leave the event out");
  }
  if (is_bare_metal(target) && find_exact_event(event) == nullptr) {
    return unsupported(
        event.name, "the emulator has no such counter",
        "run the firmware on a real board, and read its regions with harness collect");
  }
  const std::string real_cpu = "run harness on a real " + std::string(target.name) + " machine";
  const bool is_host = &target == host_target();
  if (is_kept_by_kernel(event)) {
    return unsupported(event.name, "it would be the emulator's, not the program's",
                       is_host ? "measure it with --backend perf" : real_cpu);
  }
  const ExactEvent* const exact = find_exact_event(event);
  if (exact == nullptr || (wants_kernel(event) && !is_bare_metal(target))) {
    return unsupported(
        event.name,
        exact == nullptr && !is_modelled(event) ? "the emulator has no such counter"
                                                : "the emulator sees user code only",
        is_host ? "use --backend perf on a machine with a PMU" : real_cpu + " with a PMU");
  }
  if (exact->count != &trace::Counts::rep_halves) return std::nullopt;
  if (isa_of(target) != InstructionSet::X86_64) {
    return unsupported(event.name, "only x86 has rep instructions", "leave the event out");
  }
  if (method == Method::Log) {
    return unsupported(event.name, "QEMU's log does not show them",
                       "use a QEMU with plugins, which harness setup gets");
  }
  return std::nullopt;
}

uint64_t value_of(const Event& event, const trace::Counts& counts) {
  const ExactEvent& exact = *find_exact_event(event);
  return counts.*exact.count / exact.divisor;
}

Counter count_event(const Event& event, const trace::Counts& counts, bool has_losses) {
  const ExactEvent& exact = *find_exact_event(event);
  Counter counter = counted(event.name, value_of(event, counts), Source::Exact);
  // Iterations are counted as they happen, the others a block at a time.
  if (counts.excess != 0 && exact.count != &trace::Counts::rep_halves) counter.bound = Bound::Upper;
  if (has_losses) counter.bound = combine(counter.bound, Bound::Lower);
  return counter;
}

std::vector<EventInfo> list_events(bool counts, bool models) {
  std::vector<EventInfo> events;
  events.reserve(kExactEvents.size());
  for (const ExactEvent& event : kExactEvents) {
    events.push_back({std::string(event.name), "exact", std::string(event.description), counts});
  }
  for (const timing::ModelledEvent& event : timing::modelled_events()) {
    events.push_back({std::string(event.name), "modelled", std::string(event.description), models});
  }
  return events;
}

}  // namespace harness::exact
