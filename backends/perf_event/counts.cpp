#include "backends/perf_event/counts.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <limits>

#include "backends/perf_event/obstacles.hpp"
#include "harness/core/arithmetic.h"

namespace harness::perf_event {
namespace {

Counter not_counted(Counter counter, Obstacle obstacle) {
  counter.reason = std::move(obstacle.reason);
  counter.remedy = std::move(obstacle.remedy);
  counter.bound = Bound::None;
  return counter;
}

Counter waited_time(const PlannedEvent& event, const Period& period) {
  const std::optional<Duration> time = event.kind == Kind::Elapsed    ? period.elapsed
                                       : event.kind == Kind::UserTime ? period.user
                                                                      : period.system;
  if (!time) {
    return not_counted(event.counter,
                       {"it is known only when the program ends", "use task-clock instead"});
  }
  Counter counter = time_counter({event.counter.name, kNanoseconds}, *time);
  counter.native_event = event.kind == Kind::Elapsed ? "CLOCK_MONOTONIC" : "wait4";
  return counter;
}

Obstacle never_ran(Kernel& kernel, const PlannedEvent& event) {
  if (event.only_on.empty()) return no_free_counter(kernel);
  return {fmt::format("only {} counts it, and the program did not run there or found no counter "
                      "free",
                      event.only_on),
          "keep the program on that core type with --pin"};
}

/// Multiplexed events are rotated every few milliseconds. One or two time slices may see only a
/// program's start-up.
bool is_poor_sample(const Reading& reading) {
  constexpr uint64_t kTenTurnsNs = 40'000'000;
  return reading.running < kTenTurnsNs && reading.running < reading.enabled - reading.enabled / 100;
}

Counter counter_of(Kernel& kernel, const PlannedEvent& event, const EventTotals& end,
                   const EventTotals* start) {
  Counter counter = event.counter;
  if (end.evicted) {
    return not_counted(counter, {"it is pinned, and the PMU could not keep a counter for it",
                                 "stop other profilers, or give fewer events the modifier D"});
  }
  const Reading total = join_core_types(end.parts);

  if (event.unadvertised && total.value == 0) {
    counter.supported = false;
    return not_counted(counter, {"this core does not implement the event",
                                 "'harness list' shows what can be counted here"});
  }

  std::vector<Reading> parts = end.parts;
  for (size_t part = 0; start != nullptr && part < parts.size(); ++part) {
    parts[part] = since(parts[part], start->parts[part]);
  }
  const Reading reading = join_core_types(parts);
  counter.enabled_ns = reading.enabled;
  counter.running_ns = reading.running;
  if (reading.running == 0 && reading.enabled > 0) {
    return not_counted(counter, never_ran(kernel, event));
  }

  uint64_t value = reading.value;
  counter.source = Source::Measured;
  if (reading.running < reading.enabled && event.only_on.empty()) {
    counter.source = Source::Scaled;
    counter.raw_value = value;
    value = scale(value, reading.enabled, reading.running);
    if (is_poor_sample(reading)) {
      counter.bound = Bound::Neither;
      add_note(counter, "it was multiplexed onto a counter for too short a time to be scaled well");
    }
  } else if (reading.running < reading.enabled) {
    counter.bound = combine(counter.bound, Bound::Lower);
    add_note(counter, fmt::format("counted on {} only, and not scaled", event.only_on));
  }
  counter.value = static_cast<double>(value) * event.scale;
  return counter;
}

uint64_t difference(uint64_t now, uint64_t before) { return now - std::min(now, before); }

}  // namespace

std::vector<Counter> counters_of(Kernel& kernel, const Plan& plan, const Period& period) {
  std::vector<Counter> counters;
  for (size_t index = 0; index < plan.events.size(); ++index) {
    const PlannedEvent& event = plan.events[index];
    if (!event.counter.supported) {
      counters.push_back(event.counter);
    } else if (event.parts.empty()) {
      counters.push_back(waited_time(event, period));
    } else if (period.end.detached) {
      counters.push_back(not_counted(
          event.counter, {"the kernel does not count a program that changes user or is unreadable",
                          "run it as its owner, or count a copy without the set-user-ID bit"}));
    } else {
      const EventTotals* const start =
          period.start != nullptr ? &period.start->events[index] : nullptr;
      Counter counter = counter_of(kernel, event, period.end.events[index], start);
      if (counter.value && (period.left_running || lost_a_child(period))) {
        counter.bound = combine(counter.bound, Bound::Lower);
      }
      counters.push_back(std::move(counter));
    }
  }
  return counters;
}

bool lost_a_child(const Period& whole) {
  if (!whole.user || !whole.end.followed_ns) return false;
  // The user time includes the moment before exec, and is split from system time only by sampling.
  constexpr Duration kSlack = std::chrono::milliseconds(20);
  const Duration followed(*whole.end.followed_ns);
  // The system time includes freeing the program's memory, which costs less than filling it did.
  return *whole.user > followed + followed / 10 + kSlack ||
         *whole.user + whole.system.value_or(Duration::zero()) > 2 * followed + 2 * kSlack;
}

Counter time_counter(const KnownCounter& known, Duration time) {
  return counted(known, static_cast<uint64_t>(time.count()), Source::Measured);
}

uint64_t scale(uint64_t value, uint64_t enabled, uint64_t running) {
  // The share of the part below `running` is at most `enabled`, and what its division leaves is
  // below `running`, so both are right in 64 bits.
  const uint64_t part = value % running;
  uint64_t share = harness_scale(part, enabled, running);
  if (part * enabled - share * running >= running - running / 2) ++share;
  uint64_t scaled = 0;
  const bool overflows = __builtin_mul_overflow(value / running, enabled, &scaled) ||
                         __builtin_add_overflow(scaled, share, &scaled);
  return overflows ? std::numeric_limits<uint64_t>::max() : scaled;
}

Reading since(const Reading& now, const Reading& before) {
  return {difference(now.value, before.value), difference(now.enabled, before.enabled),
          difference(now.running, before.running)};
}

Reading join_core_types(std::span<const Reading> readings) {
  Reading joined;
  for (const Reading& reading : readings) {
    joined.value += reading.value;
    joined.running += reading.running;
    joined.enabled = std::max(joined.enabled, reading.enabled);
  }
  // The parts are started and read one after another, so their shares never add up exactly.
  const uint64_t slack = readings.size() > 1 ? joined.enabled / 1000 : 0;
  if (joined.running + slack >= joined.enabled) joined.running = joined.enabled;
  return joined;
}

}  // namespace harness::perf_event
