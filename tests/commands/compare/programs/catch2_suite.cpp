// Two benchmarks for Catch2, of either version. EXTRA instructions are added to the first.
#if __has_include(<catch2/catch_all.hpp>)
#include <catch2/catch_all.hpp>
#else
#include <catch2/catch.hpp>
#endif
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
