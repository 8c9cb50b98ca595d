// A Google Benchmark suite of 100 small benchmarks of the C++ library. If it is given a file, each
// line of that is the number of iterations for the next benchmark.
#include <benchmark/benchmark.h>

#include <algorithm>
#include <fstream>
#include <map>
#include <numeric>
#include <queue>
#include <random>
#include <sstream>
#include <string>
#include <unordered_map>
#include <vector>

namespace {

using Values = std::vector<unsigned long>;
using Kernel = size_t (*)(const Values&);

size_t sum(const Values& values) {
  return std::accumulate(values.begin(), values.end(), size_t{0});
}

size_t sort(const Values& values) {
  Values sorted = values;
  std::sort(sorted.begin(), sorted.end());
  return sorted.front();
}

size_t stable_sort(const Values& values) {
  Values sorted = values;
  std::stable_sort(sorted.begin(), sorted.end());
  return sorted.front();
}

template <typename Map>
size_t tally(const Values& values) {
  Map counts;
  for (const unsigned long value : values) ++counts[value % 1000];
  return counts.size();
}

size_t heap(const Values& values) {
  std::priority_queue<unsigned long> queue(values.begin(), values.end());
  while (queue.size() > 1) queue.pop();
  return queue.top();
}

size_t append(const Values& values) {
  std::string text;
  for (const unsigned long value : values) text += std::to_string(value);
  return text.size();
}

size_t stream(const Values& values) {
  std::ostringstream text;
  for (const unsigned long value : values) text << value << ' ';
  return text.str().size();
}

size_t divisors(const Values& values) {
  size_t total = 0;
  for (const unsigned long value : values) total += std::gcd(value, values.front());
  return total;
}

size_t median(const Values& values) {
  Values copy = values;
  const auto middle = copy.begin() + static_cast<ptrdiff_t>(copy.size() / 2);
  std::nth_element(copy.begin(), middle, copy.end());
  return *middle;
}

void measure(benchmark::State& state, Kernel kernel) {
  Values values(static_cast<size_t>(state.range(0)));
  std::generate(values.begin(), values.end(), std::minstd_rand());  // NOLINT(cert-msc*)
  while (state.KeepRunning()) benchmark::DoNotOptimize(kernel(values));
}

}  // namespace

int main(int count, char** words) {
  benchmark::Initialize(&count, words);
  std::ifstream fixed(count > 1 ? words[1] : "");
  const std::map<std::string, Kernel> kernels = {
      {"sum", sum},
      {"sort", sort},
      {"stable_sort", stable_sort},
      {"map", tally<std::map<unsigned long, int>>},
      {"hash_map", tally<std::unordered_map<unsigned long, int>>},
      {"heap", heap},
      {"append", append},
      {"stream", stream},
      {"divisors", divisors},
      {"median", median}};
  for (const auto& [name, kernel] : kernels) {
    for (int size = 8; size <= 4096; size *= 2) {
      // NOLINTNEXTLINE(clang-analyzer-cplusplus.NewDeleteLeaks): the library owns it
      auto* const added = benchmark::RegisterBenchmark(name.c_str(), measure, kernel)->Arg(size);
      if (int iterations = 0; fixed >> iterations) added->Iterations(iterations);
    }
  }
  benchmark::RunSpecifiedBenchmarks();
}
