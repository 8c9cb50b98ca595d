// A Google Benchmark suite that knows nothing of harness. An iteration of each benchmark is a known
// number of no-ops, and all that must not be counted is far longer.
#include <benchmark/benchmark.h>

#include <cstdlib>
#include <random>
#include <string>

#ifndef EXTRA
#define EXTRA 0
#endif

namespace {

template <int Count>
__attribute__((always_inline)) inline void nops() {
  __asm__ volatile(".rept %c0\n nop\n .endr" : : "i"(Count));
}

__attribute__((noinline)) void untimed() { nops<20000>(); }

void ranged(benchmark::State& state) {
  untimed();
  for (auto _ : state) nops<100>();
  untimed();
}
BENCHMARK(ranged)->Iterations(1000);
BENCHMARK(ranged)->Name("repeated")->Iterations(1000)->Repetitions(3);
BENCHMARK(ranged)->Name("threads")->Iterations(1000)->Threads(3);
BENCHMARK(ranged)->Name("by the clock");
BENCHMARK(ranged)->Name("slow")->MinTime(0.02)->MinWarmUpTime(0.01);

void around(const benchmark::State& /*state*/) { untimed(); }
BENCHMARK(ranged)->Name("set up")->Iterations(1000)->Threads(2)->Setup(around)->Teardown(around);

void keeps_running(benchmark::State& state) {
  while (state.KeepRunning()) nops<200>();
}
BENCHMARK(keeps_running)->Iterations(1000);

// Four batches, of which the last goes beyond the 1,000 iterations.
void batches(benchmark::State& state) {
  while (state.KeepRunningBatch(300)) nops<30000>();
}
BENCHMARK(batches)->Iterations(1000);

void pauses(benchmark::State& state) {
  for (auto _ : state) {
    nops<500>();
    state.PauseTiming();
    untimed();
    state.ResumeTiming();
    nops<500>();
  }
}
BENCHMARK(pauses)->Iterations(100);
BENCHMARK(pauses)->Name("paused by the clock");

class Fixture : public benchmark::Fixture {
 public:
  void SetUp(const benchmark::State& /*state*/) override { untimed(); }
  void TearDown(const benchmark::State& /*state*/) override { untimed(); }
};
BENCHMARK_DEFINE_F(Fixture, method)(benchmark::State& state) {
  for (auto _ : state) nops<300>();
}
BENCHMARK_REGISTER_F(Fixture, method)->ArgNames({"x", "y"})->Args({1, 2})->Iterations(1000);

template <int Count>
void generic(benchmark::State& state) {
  for (auto _ : state) nops<Count>();
}
BENCHMARK_TEMPLATE(generic, 400)->Iterations(1000);
BENCHMARK_TEMPLATE(generic, 5000)->Name("namesake");
BENCHMARK_TEMPLATE(generic, 600)->Name("namesake");
BENCHMARK_TEMPLATE(generic, 70)->Name("namesake");

// The device decides how many no-ops there are.
void seeded(benchmark::State& state) {
  const unsigned length = std::random_device()() % 1000;
  for (auto _ : state) {
    for (unsigned index = 0; index < length; ++index) nops<1>();
  }
}
BENCHMARK(seeded);

// It does more the first time, as code that fills a table does.
void lazy(benchmark::State& state) {
  static int calls = 0;
  for (auto _ : state) {
    if (calls++ == 0) untimed();
    nops<50>();
  }
}
BENCHMARK(lazy);

__attribute__((noinline)) void usual_callee() { nops<20>(); }
__attribute__((noinline)) void changed_callee() { nops<21 + EXTRA>(); }

void many(benchmark::State& state) {
  void (*const callee)() = state.range(0) == 57 ? changed_callee : usual_callee;
  for (auto _ : state) callee();
}
BENCHMARK(many)->DenseRange(1, 100);

void fails(benchmark::State& state) {
  const std::string when = std::getenv("FAIL") != nullptr ? std::getenv("FAIL") : "";
  if (when == "before") return state.SkipWithError("too early");
  if (when == "exit") std::_Exit(3);
  for (auto _ : state) {
    if (when.size() == 1) {
      state.SkipWithError("half-way");
      break;
    }
    nops<100>();
  }
  if (when == "after") state.SkipWithError("wrong result");
}
BENCHMARK(fails)->Iterations(1000);

}  // namespace

BENCHMARK_MAIN();
