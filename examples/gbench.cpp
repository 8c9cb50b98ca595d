// Google Benchmark with counters. Run it on its own, or under `harness stat` for exact counts.

#include <algorithm>
#include <harness/gbench.hpp>
#include <numeric>
#include <random>
#include <vector>

// NOLINTBEGIN(clang-analyzer-deadcode.DeadStores): the loop variable is never read
namespace {

void sum(benchmark::State& state) {
  const std::vector<int> values(static_cast<size_t>(state.range(0)), 1);
  for (auto _ : harness::counted(state)) {
    harness::keep(std::accumulate(values.begin(), values.end(), 0));
  }
}
BENCHMARK(sum)->Arg(1000)->Threads(1)->Threads(2);

void sort(benchmark::State& state) {
  std::vector<unsigned long> values(1000);
  for (auto _ : harness::counted(state)) {
    state.PauseTiming();
    std::generate(values.begin(), values.end(), std::minstd_rand());
    state.ResumeTiming();
    std::sort(values.begin(), values.end());
  }
}
BENCHMARK(sort);

}  // namespace
// NOLINTEND(clang-analyzer-deadcode.DeadStores)

BENCHMARK_MAIN();
