// A region of harness. The environment chooses its events and probe, and its records name them.

#include "bench/pairs/contender.h"
#include "harness/harness.h"

void start_counting(bool hardware) { (void)hardware; }

void run_pairs(int count) {
  for (int pair = 0; pair < count; ++pair) {
    HARNESS_BEGIN("pair");
    HARNESS_END("pair");
  }
}

void finish_counting(void) {}
