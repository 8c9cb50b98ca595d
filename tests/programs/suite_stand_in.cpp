// Stands in for a static Google Benchmark of version 1.9, which Debian does not have: the same
// symbols, the same start of each object, and the same order of calls. Its one benchmark has 300
// no-ops in the timed part of an iteration.
#include <chrono>
#include <cstdint>
#include <cstdio>
#include <string>
#include <vector>

#define OPAQUE __attribute__((noipa))
#define NOPS(count) __asm__ volatile(".rept " #count "\n nop\n .endr")

// NOLINTBEGIN(readability-identifier-naming)
namespace benchmark {
namespace internal {

struct ThreadTimer {
  bool measures_process = false;
  bool is_running = false;
  double real_start = 0;
  double cpu_start = 0;
  double real_used = 0;
  double cpu_used = 0;
  double manual_used = 0;

  static double now() {
    return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch())
        .count();
  }
  void start() {
    is_running = true;
    real_start = now();
  }
  void stop() {
    is_running = false;
    cpu_used += now() - real_start;
  }
};

}  // namespace internal

struct BenchmarkName {
  std::string function;
  [[nodiscard]] std::string str() const;
};
OPAQUE std::string BenchmarkName::str() const {
  return function + "/a name too long for a short string";
}

struct State {
  int64_t left = 0;
  int64_t leftover = 0;
  int64_t iterations;
  std::string name;
  internal::ThreadTimer* timer;

  State(std::string function, int64_t count, const std::vector<int64_t>& ranges, int thread,
        int threads, internal::ThreadTimer* own_timer);
  void StartKeepRunning();
  void FinishKeepRunning();
  void PauseTiming();
  void ResumeTiming();
  void SkipWithMessage(const std::string& message);
};
OPAQUE State::State(std::string function, int64_t count, const std::vector<int64_t>& /*ranges*/,
                    int /*thread*/, int /*threads*/, internal::ThreadTimer* own_timer)
    : iterations(count), name(std::move(function)), timer(own_timer) {}
OPAQUE void State::PauseTiming() { timer->stop(); }
OPAQUE void State::ResumeTiming() { timer->start(); }
OPAQUE void State::StartKeepRunning() {
  left = iterations;
  ResumeTiming();
  NOPS(50);
}
OPAQUE void State::FinishKeepRunning() {
  NOPS(50);
  PauseTiming();
  left = 0;
}
OPAQUE void State::SkipWithMessage(const std::string& message) { name += message; }

}  // namespace benchmark
// NOLINTEND(readability-identifier-naming)

namespace {

OPAQUE void timed() { NOPS(150); }
OPAQUE void untimed() { NOPS(1000); }

void run(benchmark::State& state, const std::string& variant) {
  if (variant == "skips") return state.SkipWithMessage("not today");
  const bool has_inlined_pause = variant == "inlines";
  int64_t left = state.iterations;
  for (state.StartKeepRunning(); left > 0; --left) {
    timed();
    has_inlined_pause ? state.timer->stop() : state.PauseTiming();
    untimed();
    has_inlined_pause ? state.timer->start() : state.ResumeTiming();
    timed();
  }
  state.FinishKeepRunning();
}

}  // namespace

int main(int count, char** words) {
  // harness knows the library by this message.
  if (count > 2) return std::puts("Failed to match any benchmarks against regex: ");
  const benchmark::BenchmarkName name{"stand-in"};
  for (int64_t iterations = 1;; iterations *= 10) {
    std::puts(name.str().c_str());
    benchmark::internal::ThreadTimer timer;
    benchmark::State state(name.function, iterations, {}, 0, 1, &timer);
    run(state, count > 1 ? words[1] : "");
    if (timer.cpu_used >= 0.001 || state.name != name.function) return 0;
  }
}
