// The loop and the meter alone, whose cost is taken from that of the others.

#include "bench/pairs/contender.h"

void start_counting(bool hardware) { (void)hardware; }

void run_pairs(int count) {
  for (int pair = 0; pair < count; ++pair) __asm__ __volatile__("");
}

void finish_counting(void) {}
