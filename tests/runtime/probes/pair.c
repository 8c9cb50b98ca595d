/* Prints what one begin and end pair costs, call site included. */
#include <harness/harness.h>
#include <inttypes.h>
#include <malloc.h>
#include <stdio.h>

#define MEASURE(function, body)                                               \
  static __attribute__((noinline)) void function(HarnessCounters* counters) { \
    harness_counters_start(counters);                                         \
    body;                                                                     \
    harness_counters_stop(counters);                                          \
    HARNESS_CLOBBER();                                                        \
  }

MEASURE(run_nothing, HARNESS_CLOBBER())
MEASURE(run_pair, HARNESS_BEGIN("pair"); HARNESS_END("pair"))

/* The least of several runs, since an interrupt may fall into one. */
static uint64_t least(void (*run)(HarnessCounters*), HarnessCounters* counters, size_t event) {
  uint64_t result = UINT64_MAX;
  for (int round = 0; round < 5; ++round) {
    HarnessReading reading;
    harness_counters_reset(counters);
    run(counters);
    harness_counters_read(counters, event, &reading);
    if (reading.available && reading.raw < result) result = reading.raw;
  }
  return result;
}

static size_t heap_in_use(void) { return mallinfo2().uordblks; }

int main(void) {
  HarnessCounters* const counters = harness_counters_open("instructions:u,instructions:k");
  run_pair(counters);
  const size_t heap = heap_in_use();
  const uint64_t user = least(run_pair, counters, 0) - least(run_nothing, counters, 0);
  const uint64_t kernel = least(run_pair, counters, 1) - least(run_nothing, counters, 1);
  printf("cost name=pair user=%" PRIu64 " kernel=%" PRIu64 " heap=%zu\n", user, kernel,
         heap_in_use() - heap);
  harness_counters_close(counters);
  return 0;
}
