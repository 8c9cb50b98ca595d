// Two calls of PAPI's low-level read, and no bookkeeping.

#include "bench/pairs/papi_setup.h"

static int events = PAPI_NULL;
static long long before[2];
static long long after[2];

static void add_event(const char* name) { require(PAPI_add_named_event(events, name), name); }

void start_counting(bool hardware) {
  const int version = PAPI_library_init(PAPI_VER_CURRENT);
  if (version != PAPI_VER_CURRENT) fail("PAPI_library_init returned %d", version);
  check_component();
  require(PAPI_create_eventset(&events), "PAPI_create_eventset");
  add_event(hardware ? "perf::INSTRUCTIONS" : "perf::TASK-CLOCK");
  add_event(hardware ? "perf::CYCLES" : "perf::PAGE-FAULTS");
  require(PAPI_start(events), "PAPI_start");
}

void run_pairs(int count) {
  for (int pair = 0; pair < count; ++pair) {
    require(PAPI_read(events, before), "PAPI_read");
    require(PAPI_read(events, after), "PAPI_read");
  }
}

void finish_counting(void) {
  if (after[0] <= before[0]) fail("the first event does not advance");
}
