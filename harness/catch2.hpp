// Makes a region of each BENCHMARK and BENCHMARK_ADVANCED of Catch2, versions 2 and 3, with a fixed
// number of iterations. Include it after Catch2's own headers. See docs/regions.md.
#ifndef HARNESS_CATCH2_HPP
#define HARNESS_CATCH2_HPP

#ifndef INTERNAL_CATCH_BENCHMARK
#error "include Catch2's benchmarks first; version 2 needs CATCH_CONFIG_ENABLE_BENCHMARKING"
#elif !defined(HARNESS_DISABLE)

#include <string>
#include <utility>

#include "harness.hpp"

#ifndef HARNESS_CATCH2_ITERATIONS
#define HARNESS_CATCH2_ITERATIONS 100
#endif

namespace harness {
namespace detail {

template <typename Config>
auto skips_benchmarks(const Config& config, int) -> decltype(config.skipBenchmarks()) {
  return config.skipBenchmarks();
}
template <typename Config>
bool skips_benchmarks(const Config&, long) {
  return false;  // version 2 has no --skip-benchmarks
}

/// Stands in for Catch2's benchmark and for its clock, which is told when the timed part runs.
class Catch2Benchmark final : Catch::Benchmark::Detail::ChronometerConcept {
 public:
  Catch2Benchmark(const std::string& name, int iterations)
      : name_(Catch::getResultCapture().getCurrentTestName() + "/" + name),
        iterations_(iterations) {}

  explicit operator bool() const { return true; }

  /// Runs it. The first iteration is not counted, as it pays for what is set up on first use.
  template <typename Body>
  Catch2Benchmark& operator=(Body body) {
    if (skips_benchmarks(*Catch::getCurrentContext().getConfig(), 0)) return *this;
    const Catch::Benchmark::Detail::BenchmarkFunction function(std::move(body));
    function(Catch::Benchmark::Chronometer(*this, 1));
    is_warm_ = true;
    function(Catch::Benchmark::Chronometer(*this, iterations_));
    return *this;
  }

 private:
  void start() override {
    if (is_warm_) HARNESS_BEGIN_NAMED_ITEMS(name_, iterations_);
  }
  void finish() override {
    if (is_warm_) HARNESS_END_NAMED();
  }

  std::string name_;
  int iterations_;
  bool is_warm_ = false;
};

}  // namespace detail
}  // namespace harness

#undef INTERNAL_CATCH_BENCHMARK
#undef INTERNAL_CATCH_BENCHMARK_ADVANCED
/* NOLINTBEGIN(bugprone-macro-parentheses) */
#define INTERNAL_CATCH_BENCHMARK_ADVANCED(variable, name) \
  if (::harness::detail::Catch2Benchmark variable{name, HARNESS_CATCH2_ITERATIONS}) variable = [&]
#define INTERNAL_CATCH_BENCHMARK(variable, name, index) \
  INTERNAL_CATCH_BENCHMARK_ADVANCED(variable, name)(int index)
/* NOLINTEND(bugprone-macro-parentheses) */

#endif

#endif
