// A Google Benchmark suite that knows nothing of harness. -DSTABLE makes its sort do more work.

#include <benchmark/benchmark.h>

#include <algorithm>
#include <numeric>
#include <random>
#include <vector>

// NOLINTBEGIN(clang-analyzer-deadcode.DeadStores): the loop variable is never read
namespace {

void sum(benchmark::State& state) {
  const std::vector<int> values(static_cast<size_t>(state.range(0)), 1);
  for (auto _ : state) benchmark::DoNotOptimize(std::accumulate(values.begin(), values.end(), 0));
}
BENCHMARK(sum)->Arg(10)->Arg(1000);

void sort(benchmark::State& state) {
  std::vector<unsigned long> values(static_cast<size_t>(state.range(0)));
  for (auto _ : state) {
    state.PauseTiming();
    std::generate(values.begin(), values.end(), std::minstd_rand());
    state.ResumeTiming();
#ifdef STABLE
    std::stable_sort(values.begin(), values.end());
#else
    std::sort(values.begin(), values.end());
#endif
  }
}
BENCHMARK(sort)->Arg(1000);

}  // namespace
// NOLINTEND(clang-analyzer-deadcode.DeadStores)

BENCHMARK_MAIN();
