// Per-iteration counters for Google Benchmark, in C++14. See docs/reference/runtime.md.
//
//   for (auto _ : harness::counted(state)) ...
#ifndef HARNESS_GBENCH_HPP
#define HARNESS_GBENCH_HPP

#include <benchmark/benchmark.h>

#include <cstddef>
#include <cstdio>
#include <cstdlib>
#include <ctime>
#include <map>
#include <mutex>
#include <set>
#include <string>

#include "harness.hpp"

#if HARNESS_HAS_RUNTIME

namespace harness {

namespace detail {

/// The source, then the reason and the remedy if there are any.
inline std::string describe(const Reading& reading) {
  std::string text = reading.source;
  if (*reading.reason != '\0') text.append(": ").append(reading.reason);
  if (*reading.remedy != '\0') text.append("; ").append(reading.remedy);
  return text;
}

/// The context of the report. The library prints it before any benchmark runs, so it can speak
/// only of the default events, and of the source that values have as a rule.
class ReportContext {
 public:
  static ReportContext& get() {
    static ReportContext context;
    return context;
  }

  /// Null stands for HARNESS_EVENTS.
  const char* default_events() const { return events_.empty() ? nullptr : events_.c_str(); }

  bool tells_of(const Reading& reading) const {
    const auto told = told_.find(reading.name);
    return describe(reading) == (told != told_.end() ? told->second : usual_source_);
  }

  void warn_once(const std::string& remark) {
    const std::lock_guard<std::mutex> guard(lock_);
    if (warned_.insert(remark).second) std::fprintf(stderr, "harness: %s\n", remark.c_str());
  }

 private:
  ReportContext() : events_(probe_events()), usual_source_(usual_source()) {
    benchmark::AddCustomContext(
        "harness", "counters are per iteration, and " + usual_source_ + " unless said otherwise");
    Counters counters(default_events());
    counters.start();
    counters.stop();
    for (size_t index = 0; index < counters.size(); ++index) {
      const Reading reading = counters.at(index);
      const std::string& text = told_[reading.name] = describe(reading);
      benchmark::AddCustomContext(std::string("harness.") + reading.name, text);
    }
  }

  /// The probe's defaults but `time`, which the library has. Empty if the user has chosen others.
  static std::string probe_events() {
    const char* const chosen = std::getenv("HARNESS_EVENTS");
    std::string events;
    if (chosen != nullptr && *chosen != '\0') return events;
    const Counters counters;
    for (size_t index = 0; index < counters.size(); ++index) {
      const std::string name = counters.at(index).name;
      if (name != "time") events += name + ",";
    }
    return events;
  }

  static std::string usual_source() {
    Counters counters("instructions");
    counters.start();
    counters.stop();
    return counters.at(0).source == std::string("exact") ? "exact" : "measured";
  }

  const std::string events_;
  const std::string usual_source_;
  std::map<std::string, std::string> told_;
  std::mutex lock_;
  std::set<std::string> warned_;
};

// Before main, which is the only time that is sure to come before the report.
__attribute__((unused)) static const ReportContext* const kReportContext = &ReportContext::get();

/// Tells whether other threads have worked since it was made, by the rule for regions.
class OtherThreads {
 public:
  bool have_worked() const {
    const double all = seconds(CLOCK_PROCESS_CPUTIME_ID) - all_;
    const double own = seconds(CLOCK_THREAD_CPUTIME_ID) - own_;
    return all - own > 1e-4 && all - own > own / 100;
  }

 private:
  static double seconds(clockid_t clock) {
    timespec now{};
    clock_gettime(clock, &now);
    return static_cast<double>(now.tv_sec) + static_cast<double>(now.tv_nsec) / 1e9;
  }

  // In this order, the time between two reads is not taken for other threads'.
  double own_ = seconds(CLOCK_THREAD_CPUTIME_ID);
  double all_ = seconds(CLOCK_PROCESS_CPUTIME_ID);
};

/// Those of the counted loop that this thread is in, or null.
__attribute__((always_inline)) inline HarnessCounters*& loop_counters() {
  static thread_local HarnessCounters* counters = nullptr;
  return counters;
}

}  // namespace detail

/// The iterations of one thread's run of a benchmark.
class CountedLoop {
 public:
  class Iterator {
   public:
    __attribute__((always_inline)) Iterator(CountedLoop* loop, benchmark::IterationCount left)
        : loop_(loop), left_(left) {}
    __attribute__((always_inline)) benchmark::State::StateIterator::Value operator*() const {
      return {};
    }
    __attribute__((always_inline)) Iterator& operator++() {
      --left_;
      return *this;
    }
    __attribute__((always_inline)) bool operator!=(const Iterator& /*end*/) const {
      if (__builtin_expect(left_ != 0, 1)) return true;
      loop_->counters_.stop();
      loop_->finish();
      return false;
    }

   private:
    CountedLoop* loop_;
    benchmark::IterationCount left_;
  };

  CountedLoop(benchmark::State& state, const char* events)
      : state_(state),
        counters_(events != nullptr ? events : detail::ReportContext::get().default_events()) {
    detail::loop_counters() = counters_.handle();
  }
  CountedLoop(const CountedLoop&) = delete;
  CountedLoop& operator=(const CountedLoop&) = delete;
  ~CountedLoop() { detail::loop_counters() = nullptr; }

  // The library's start and finish each wait for the other threads, so counting lies between them.
  __attribute__((always_inline)) Iterator begin() {
    const auto first = state_.begin();
    is_running_ = first != state_.end();
    const Iterator iterator(this, is_running_ ? state_.max_iterations : 0);
    counters_.start();
    return iterator;
  }
  __attribute__((always_inline)) Iterator end() { return {this, 0}; }

 private:
  __attribute__((noinline)) void finish() {
    if (!is_running_) return;
    while (state_.KeepRunningBatch(state_.max_iterations)) {
    }
    if (!state_.error_occurred()) publish();
  }

  // The library adds up the threads' counters, and divides by the iterations of them all.
  void publish() {
    detail::ReportContext& context = detail::ReportContext::get();
    // The library's own threads each count for themselves.
    const bool is_partial = state_.threads() == 1 && others_.have_worked();
    std::string label = is_partial ? "lower bounds: other threads worked, and are not counted" : "";
    for (size_t index = 0; index < counters_.size(); ++index) {
      const Reading reading = counters_.at(index);
      const std::string name = reading.name;
      if (reading.available) {
        state_.counters[name] = {static_cast<double>(reading.value),
                                 benchmark::Counter::kAvgIterations};
        if (is_partial && name != "time") state_.counters[name + ".lower_bound"] = 1;
      }
      if (context.tells_of(reading)) continue;
      // The benchmark may replace the label, so the source is also in the name of a counter.
      state_.counters[name + "." + reading.source] = 1;
      const std::string remark = name + " " + detail::describe(reading);
      context.warn_once(remark);
      label += (label.empty() ? "" : " | ") + remark;
    }
    if (!label.empty()) state_.SetLabel(label);
  }

  benchmark::State& state_;
  Counters counters_;
  detail::OtherThreads others_;
  bool is_running_ = false;
};

/// Stands for `state` in a benchmark's loop. `events` is a list such as "instructions,cycles".
inline CountedLoop counted(benchmark::State& state, const char* events = nullptr) {
  return {state, events};
}

/// Stops the counters and the library's timer.
__attribute__((always_inline)) inline void pause(benchmark::State& state) {
  HARNESS_UNCOUNTED(harness_counters_stop(detail::loop_counters()); state.PauseTiming());
}

__attribute__((always_inline)) inline void resume(benchmark::State& state) {
  HARNESS_UNCOUNTED(state.ResumeTiming(); harness_counters_start(detail::loop_counters()));
}

// The library has no hook for a pause, so macros turn `state.PauseTiming()` into pause(state). All
// that a macro can do after the dot is name a member, from whose address the state is found.
#ifndef HARNESS_GBENCH_NO_MACROS

namespace detail {

struct Pause {};
struct Resume {};

#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Winvalid-offsetof"
__attribute__((always_inline)) inline benchmark::State& owner(benchmark::UserCounters& counters) {
  return *reinterpret_cast<benchmark::State*>(reinterpret_cast<uintptr_t>(&counters) -
                                              offsetof(benchmark::State, counters));
}
#pragma GCC diagnostic pop

__attribute__((always_inline)) inline void operator->*(benchmark::UserCounters& counters,
                                                       Pause /*action*/) {
  pause(owner(counters));
}
__attribute__((always_inline)) inline void operator->*(benchmark::UserCounters& counters,
                                                       Resume /*action*/) {
  resume(owner(counters));
}

}  // namespace detail

// NOLINTBEGIN(readability-identifier-naming)
#define PauseTiming() counters->*::harness::detail::Pause()
#define ResumeTiming() counters->*::harness::detail::Resume()
// NOLINTEND(readability-identifier-naming)

#endif

}  // namespace harness

#else

namespace harness {
inline benchmark::State& counted(benchmark::State& state, const char* /*events*/ = nullptr) {
  return state;
}
inline void pause(benchmark::State& state) { state.PauseTiming(); }
inline void resume(benchmark::State& state) { state.ResumeTiming(); }
}  // namespace harness

#endif

#endif
