/* A region's figures, over any number of threads. */
#ifndef HARNESS_RUNTIME_LINUX_SUMMARY_H
#define HARNESS_RUNTIME_LINUX_SUMMARY_H

#include "../../core/arithmetic.h"
#include "thread.h"

/* All but `raw` are without harness's own cost. */
typedef struct HarnessFigures {
  uint64_t calls; /* outermost calls in which the event was counted */
  uint64_t total;
  uint64_t raw;
  uint64_t min;
  uint64_t max;
} HarnessFigures;

typedef struct HarnessSummary {
  uint64_t calls;
  uint64_t outermost;
  uint64_t items;
  uint64_t item_calls;
  uint64_t threads;
  uint64_t strays;
  uint64_t unclosed;
  HarnessCpuTime cpu_time; /* that passed while it was open */
  uint64_t threads_time;   /* the whole CPU time of the threads that entered it */
  int has_first_thread;    /* among those */
  int was_offloaded;       /* so its counts are lower bounds; known only at the report */
} HarnessSummary;

/* A thread that is still running may be read, at the price of a call that is half recorded. Taking
 * a lock at every end would cost more than the rest of it. */
#define HARNESS_READS_LIVE_THREAD __attribute__((no_sanitize("thread")))

HARNESS_LOCAL HARNESS_READS_LIVE_THREAD void harness_add_calls(
    HarnessSummary* summary, const volatile HarnessRegion* region) {
  const uint64_t calls = region->calls;
  summary->calls += calls + region->recursions;
  summary->outermost += calls;
  summary->items += region->items;
  summary->item_calls += region->item_calls;
  summary->threads += calls != 0 ? 1 : 0;
  summary->strays += region->strays;
  summary->unclosed += region->unclosed;
  if (region->parent != NULL) summary->unclosed += region->depth + 1;
}

HARNESS_LOCAL HARNESS_READS_LIVE_THREAD void harness_add_figures(
    HarnessFigures* figures, const volatile HarnessRegion* region, unsigned slot, uint64_t empty) {
  const uint64_t calls = region->calls;
  if (calls == 0) return;
  const uint64_t raw = region->raw[slot];
  const uint64_t min = harness_net(region->min[slot], empty);
  const uint64_t max = harness_net(region->max[slot], empty);
  if (figures->calls == 0 || min < figures->min) figures->min = min;
  if (max > figures->max) figures->max = max;
  figures->calls += calls;
  figures->raw += raw;
  /* Noise can take the sum of short calls below the longest of them. */
  const uint64_t total = harness_net(raw, region->removed[slot] + calls * empty);
  figures->total += total > max ? total : max;
}

#endif
