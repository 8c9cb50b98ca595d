// PROGRAM time|instructions hardware|software
//
// Runs batches of pairs, and prints "cost METER VALUE" with the median batch's cost for each pair.
// The median leaves out first calls and interrupts.

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include "bench/pairs/perf_group.h"

enum { Batches = 31, PairsInBatch = 100 };

void fail(const char* format, ...) {
  va_list arguments;
  va_start(arguments, format);
  fputs("failed: ", stdout);
  vprintf(format, arguments);
  va_end(arguments);
  putchar('\n');
  exit(1);
}

static int compare(const void* left, const void* right) {
  const uint64_t first = *(const uint64_t*)left;
  const uint64_t second = *(const uint64_t*)right;
  return (first > second) - (first < second);
}

static void print_median(const char* meter, uint64_t* costs) {
  qsort(costs, Batches, sizeof *costs, compare);
  const uint64_t median = costs[Batches / 2];
  if (median == 0) fail("the meter of %s does not advance", meter);
  printf("cost %s %.2f\n", meter, (double)median / PairsInBatch);
}

static uint64_t nanoseconds(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return (uint64_t)now.tv_sec * 1000000000U + (uint64_t)now.tv_nsec;
}

static void measure_time(void) {
  uint64_t costs[Batches];
  for (int batch = 0; batch < Batches; ++batch) {
    const uint64_t before = nanoseconds();
    run_pairs(PairsInBatch);
    costs[batch] = nanoseconds() - before;
  }
  print_median("time", costs);
}

static void measure_instructions(void) {
  const int meter = open_event(PERF_TYPE_HARDWARE, PERF_COUNT_HW_INSTRUCTIONS, false, -1);
  open_event(PERF_TYPE_HARDWARE, PERF_COUNT_HW_INSTRUCTIONS, true, meter);
  uint64_t user[Batches];
  uint64_t all[Batches];
  for (int batch = 0; batch < Batches; ++batch) {
    GroupReading before;
    GroupReading after;
    read_group(meter, &before);
    run_pairs(PairsInBatch);
    read_group(meter, &after);
    user[batch] = after.values[0] - before.values[0];
    all[batch] = after.values[1] - before.values[1];
  }
  print_median("user", user);
  print_median("all", all);
}

static bool is_first(const char* word, const char* first, const char* second) {
  if (strcmp(word, first) == 0) return true;
  if (strcmp(word, second) != 0) fail("'%s' is neither %s nor %s", word, first, second);
  return false;
}

int main(int argc, char** argv) {
  if (argc != 3) fail("usage: %s time|instructions hardware|software", argv[0]);
  const bool timed = is_first(argv[1], "time", "instructions");
  start_counting(is_first(argv[2], "hardware", "software"));
  if (timed) {
    measure_time();
  } else {
    measure_instructions();
  }
  finish_counting();
  return 0;
}
