// A test for Catch2. With EXTRA it has two benchmarks, and the first has that many more
// instructions.
#ifdef __clang_analyzer__  // the linter checks harness/catch2.hpp through this file
#define CATCH_CONFIG_ENABLE_BENCHMARKING
#define COUNTED
#define EXTRA 1
#endif
#include <catch2/catch.hpp>
#ifdef COUNTED
#include <harness/catch2.hpp>
#endif

#include "tests/programs/known_loop.h"

TEST_CASE("loops") {
#ifdef EXTRA
  BENCHMARK("short") {
    KNOWN_LOOP(10);
    if (EXTRA) __asm__ volatile("nop");
  };
  BENCHMARK_ADVANCED("long")(Catch::Benchmark::Chronometer meter) {
    KNOWN_LOOP(250);
    meter.measure([] { KNOWN_LOOP(100); });
  };
#endif
  SUCCEED();
}
