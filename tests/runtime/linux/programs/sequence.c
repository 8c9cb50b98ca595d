/* sequences_test.py fills in the cases. The arguments are the numbers of those to run. */
#define _GNU_SOURCE

#include <harness/harness.h>
#include <stdlib.h>

#ifdef COUNTS_INSTRUCTIONS
static __attribute__((noinline)) void work(void) { __asm__ __volatile__(".rept 998\nnop\n.endr"); }
#else
#include "faults.h"
static void work(void) { fault(20); }
#endif

static void run(long number) {
  switch (number) {
    /* CASES */
    default:
      HARNESS_BEGIN("left open");
      work();
  }
}

int main(int count, char** arguments) {
#ifndef COUNTS_INSTRUCTIONS
  warm_up();
#endif
  for (int index = 1; index < count; ++index) run(strtol(arguments[index], NULL, 10));
  return 0;
}
