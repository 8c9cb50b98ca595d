/* The median of some readings: a little stack, heap and library code for `harness size`, `memory`
 * and `profile`. -DWITH_MEAN adds a line of output, and with it the printing of floats. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#ifndef COUNT
#define COUNT 500
#endif

/* Not inlined, so that each function has a row of its own. */
#define APART __attribute__((noinline))

APART static void sample(int* readings) {
  unsigned state = 1;
  for (int i = 0; i < COUNT; ++i) {
    state = state * 1664525U + 1013904223U;
    readings[i] = (int)(state >> 22);
  }
}

static int order(const void* left, const void* right) {
  return *(const int*)left - *(const int*)right;
}

APART static int median(const int* readings) {
  int sorted[COUNT];
  memcpy(sorted, readings, sizeof sorted);
  qsort(sorted, COUNT, sizeof *sorted, order);
  return sorted[COUNT / 2];
}

int main(void) {
  int* const readings = malloc(COUNT * sizeof *readings);
  if (readings == NULL) {
    puts("no memory");
    return 1;
  }
  sample(readings);
  puts(median(readings) < 512 ? "low" : "high");
#ifdef WITH_MEAN
  double sum = 0;
  for (int i = 0; i < COUNT; ++i) sum += readings[i];
  printf("mean %.1f\n", sum / COUNT);
#endif
  free(readings);
  return 0;
}
