// Benchmarks for each kind of row that Google Benchmark writes.
#include <benchmark/benchmark.h>
#include <sys/mman.h>

#include <cmath>
#include <cstdio>
#include <cstdlib>

#include "harness/gbench.hpp"

// Each iteration says that it took 3 ms, and each repetition 1 ms more than the one before.
static void slowing(benchmark::State& state) {
  static double seconds = 0.002;
  seconds += 0.001;
  for (auto _ : state) state.SetIterationTime(seconds);
}
BENCHMARK(slowing)->UseManualTime()->Iterations(10)->Repetitions(3)->Unit(benchmark::kMillisecond);

static void linear(benchmark::State& state) {
  for (auto _ : state) state.SetIterationTime(1e-6 * static_cast<double>(state.range(0)));
  state.SetComplexityN(state.range(0));
}
BENCHMARK(linear)->UseManualTime()->Iterations(4)->Arg(1)->Arg(2)->Complexity();

// Each iteration touches PAGES new pages, or 2.
static void touch(benchmark::State& state) {
  const char* const chosen = std::getenv("PAGES");
  const size_t bytes = 4096 * static_cast<size_t>(chosen != nullptr ? std::atoi(chosen) : 2);
  for (auto _ : harness::counted(state, "page-faults")) {
    void* const block = mmap(nullptr, bytes, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    for (size_t at = 0; at < bytes; at += 4096) static_cast<volatile char*>(block)[at] = 1;
    munmap(block, bytes);
  }
}
BENCHMARK(touch)->Iterations(1000);
BENCHMARK(touch)->Iterations(1000)->Threads(2);

static void odd(benchmark::State& state) {
  for (auto _ : state) {
  }
  std::printf("a { line ] of \"its own\n");
  state.counters["ratio"] = NAN;
  state.counters["least"] = -INFINITY;
  state.counters["threads"] = 7;
  state.counters["probes"] = {30, benchmark::Counter::kAvgIterations};
  state.SetLabel("NaN \x1b[1m");
  state.SetBytesProcessed(100);
}
BENCHMARK(odd)->Iterations(10);
BENCHMARK(odd)->Iterations(10);

static void failing(benchmark::State& state) { state.SkipWithError("no input"); }
BENCHMARK(failing);

static void crashing(benchmark::State& /*state*/) { std::_Exit(3); }
BENCHMARK(crashing);

BENCHMARK_MAIN();
