// A test for Catch2. With EXTRA it has two benchmarks, and the first has that many more instructions.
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
