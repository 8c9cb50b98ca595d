#pragma once

#include <gmock/gmock.h>

#include <string>
#include <vector>

#include "backends/perf_event/counter_set.hpp"
#include "backends/perf_event/counts.hpp"
#include "harness/base/error.hpp"
#include "tests/unit/backends/perf_event/simulated_kernel.hpp"

namespace harness::perf_event {

inline constexpr pid_t kProgram = 100;
inline constexpr uint64_t kMillion = 1'000'000;

inline std::vector<Event> events_of(const std::string& list) {
  std::vector<Event> events;
  parse_event_list(list, events);
  return events;
}

/// The backend's planning, opening and arithmetic, on a simulated kernel.
struct Simulation {
  explicit Simulation(Machine machine) : kernel(std::move(machine)) {}

  void prepare(const std::string& list, const std::vector<int>& cpus = {}) {
    counters.reset();
    plan = make_plan(sysfs, self_test, events_of(list), cpus);
    counters.emplace(sysfs, plan);
  }

  void start(const std::string& list, const std::vector<int>& cpus = {}) {
    prepare(list, cpus);
    counters->follow(kProgram);
    kernel.exec(kProgram);
  }

  /// The counts so far, or since an earlier snapshot.
  std::vector<Counter> counts(const Snapshot* since = nullptr) {
    const Snapshot now = counters->read();
    return counters_of(kernel, plan, {.end = now, .start = since});
  }

  /// Counts a program that runs for so many nanoseconds on each core type.
  std::vector<Counter> count(const std::string& list,
                             const std::vector<uint64_t>& times = {kMillion}) {
    start(list);
    for (size_t core = 0; core < times.size(); ++core) kernel.run(kProgram, times[core], core);
    return counts();
  }

  SimulatedKernel kernel;
  Sysfs sysfs{kernel};
  SelfTest self_test{sysfs};
  Plan plan;
  std::optional<CounterSet> counters;
};

inline void expect_count(const Counter& counter, double value, Source source = Source::Measured) {
  EXPECT_EQ(counter.value, value) << counter.name << ": " << counter.reason;
  EXPECT_EQ(to_string(counter.source), to_string(source)) << counter.name;
}

inline void expect_no_count(const Counter& counter, bool supported, const std::string& reason,
                            const std::string& remedy) {
  EXPECT_EQ(counter.value, std::nullopt) << counter.name;
  EXPECT_EQ(counter.source, Source::Unavailable) << counter.name;
  EXPECT_EQ(counter.supported, supported) << counter.name;
  EXPECT_THAT(counter.reason, testing::HasSubstr(reason)) << counter.name;
  EXPECT_THAT(counter.remedy, testing::HasSubstr(remedy)) << counter.name;
}

inline void expect_unsupported(const Counter& counter, const std::string& reason,
                               const std::string& remedy = "") {
  expect_no_count(counter, false, reason, remedy);
}

inline void expect_not_counted(const Counter& counter, const std::string& reason) {
  expect_no_count(counter, true, reason, "");
}

/// The message of the Error that `action` throws, or "no error".
inline std::string error_of(const std::function<void()>& action) {
  try {
    action();
  } catch (const Error& error) {
    return error.what();
  }
  return "no error";
}

}  // namespace harness::perf_event
