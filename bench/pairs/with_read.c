// Two read() calls on a group, and no bookkeeping.

#include "bench/pairs/perf_group.h"

static int leader;
static GroupReading before;
static GroupReading after;

void start_counting(bool hardware) {
  const uint32_t type = hardware ? PERF_TYPE_HARDWARE : PERF_TYPE_SOFTWARE;
  leader =
      open_event(type, hardware ? PERF_COUNT_HW_INSTRUCTIONS : PERF_COUNT_SW_TASK_CLOCK, false, -1);
  open_event(type, hardware ? PERF_COUNT_HW_CPU_CYCLES : PERF_COUNT_SW_PAGE_FAULTS, false, leader);
}

void run_pairs(int count) {
  for (int pair = 0; pair < count; ++pair) {
    read_group(leader, &before);
    read_group(leader, &after);
  }
}

void finish_counting(void) {
  if (after.values[0] <= before.values[0]) fail("the first event does not advance");
}
