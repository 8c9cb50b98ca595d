/* One thread's perf events and clock, over the timed parts of one round of a benchmark. */
#ifndef HARNESS_RUNTIME_SUITE_COUNTERS_H
#define HARNESS_RUNTIME_SUITE_COUNTERS_H

#include "../../core/suite.h"
#include "../../core/system_call.h"

typedef struct HarnessOpenCounter {
  long descriptor;   /* or minus errno */
  int has_failed;    /* a pinned event that has lost its counter reads as an empty file */
  uint64_t start[3]; /* as read() gives them: the value, and the times enabled and running */
  uint64_t end[3];
  uint64_t sum[3];
  uint64_t overhead; /* of one timed part */
} HarnessOpenCounter;

typedef struct HarnessThreadCounters {
  unsigned count;
  int reads_clock;
  uint64_t parts;
  uint64_t own_ns;
  uint64_t process_ns;
  HarnessOpenCounter each[HARNESS_SUITE_COUNTERS + 1];
} HarnessThreadCounters;

/* The CPU time of the process is read within that of the thread, so that it never seems the more.
 */
static void harness_open_counters(HarnessThreadCounters* counters, const HarnessSuite* suite) {
  enum { HarnessCloseOnExec = 8 };
  counters->count = (unsigned)suite->counter_count;
  counters->reads_clock = suite->reads_clock != 0;
  for (unsigned index = 0; index < counters->count; ++index) {
    const HarnessSuiteCounter* const wanted = &suite->counters[index];
    const long leader = wanted->leader < 0 ? -1 : counters->each[wanted->leader].descriptor;
    counters->each[index].has_failed = 0;
    counters->each[index].descriptor =
        wanted->leader >= 0 && leader < 0
            ? leader
            : harness_system(__NR_perf_event_open, (long)wanted->attributes, 0, -1, leader,
                             HarnessCloseOnExec, 0);
  }
  counters->own_ns = harness_nanoseconds(3);
  counters->process_ns = harness_nanoseconds(2);
}

HARNESS_INLINE void harness_read_counter(HarnessOpenCounter* counter, uint64_t* values) {
  const long size = sizeof counter->start;
  counter->has_failed |= harness_call(__NR_read, counter->descriptor, (long)values, size) != size;
}

/* The clock is read last here and first at the stop, so that it includes no other read. */
static void harness_start_counters(HarnessThreadCounters* counters) {
  for (unsigned index = 0; index < counters->count; ++index) {
    harness_read_counter(&counters->each[index], counters->each[index].start);
  }
  if (counters->reads_clock) counters->each[HARNESS_SUITE_CLOCK].start[0] = harness_nanoseconds(1);
}

static void harness_stop_counters(HarnessThreadCounters* counters) {
  if (counters->reads_clock) counters->each[HARNESS_SUITE_CLOCK].end[0] = harness_nanoseconds(1);
  for (unsigned index = counters->count; index-- > 0;) {
    harness_read_counter(&counters->each[index], counters->each[index].end);
  }
  ++counters->parts;
  for (unsigned index = 0; index <= HARNESS_SUITE_CLOCK; ++index) {
    HarnessOpenCounter* const counter = &counters->each[index];
    for (unsigned field = 0; field < 3; ++field) {
      counter->sum[field] += counter->end[field] - counter->start[field];
    }
  }
}

/* What has been counted since the last call was an empty timed part. The least is the overhead. */
static void harness_take_as_overhead(HarnessThreadCounters* counters, int is_first) {
  counters->parts = 0;
  for (unsigned index = 0; index <= HARNESS_SUITE_CLOCK; ++index) {
    HarnessOpenCounter* const counter = &counters->each[index];
    const uint64_t cost = counter->end[0] - counter->start[0];
    if (is_first || cost < counter->overhead) counter->overhead = cost;
    counter->sum[0] = counter->sum[1] = counter->sum[2] = 0;
  }
}

static void harness_close_counters(HarnessThreadCounters* counters, HarnessBenchmark* benchmark) {
  benchmark->process_ns += harness_nanoseconds(2) - counters->process_ns;
  benchmark->own_ns += harness_nanoseconds(3) - counters->own_ns;
  for (unsigned index = 0; index <= HARNESS_SUITE_CLOCK; ++index) {
    const HarnessOpenCounter* const counter = &counters->each[index];
    HarnessSuiteSum* const sum = &benchmark->sums[index];
    sum->raw += counter->sum[0];
    sum->overhead += counter->overhead * counters->parts;
    sum->enabled += counter->sum[1];
    sum->running += counter->sum[2];
    if (index >= counters->count) continue;
    if (counter->has_failed) sum->error = counter->descriptor < 0 ? -counter->descriptor : -1;
    harness_call(__NR_close, counter->descriptor, 0, 0);
  }
}

#endif
