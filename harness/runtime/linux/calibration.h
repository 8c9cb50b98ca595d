/* Finds what each of the recorder's paths costs, by running it inside a region. */
#ifndef HARNESS_RUNTIME_LINUX_CALIBRATION_H
#define HARNESS_RUNTIME_LINUX_CALIBRATION_H

#include "../../core/marker.h"
#include "recorder.h"

/* The median of this many rounds is taken: an interrupt spoils some, and cold caches the first. */
#define HARNESS_CALIBRATION_ROUNDS 15U

/* As the macros of harness.h, with the markers' instructions but no notes. */
#define HARNESS_PAIR(begin_site, end_site, body)    \
  HARNESS_BLANK_MARK();                             \
  harness_begin(&sites[begin_site]);                \
  HARNESS_BLANK_MARK();                             \
  body;                                             \
  HARNESS_BLANK_MARK();                             \
  harness_commit(harness_stop(), &sites[end_site]); \
  HARNESS_BLANK_MARK()

/* As in a program, no site is used twice, so the compiler spends one instruction on each. The sites
 * of region 1 that have no name yet are "new". */
enum {
  HarnessBegin0,
  HarnessEnd0,
  HarnessBegin1,
  HarnessEnd1,
  HarnessBegin2,
  HarnessEnd2,
  HarnessBeginAgain1,
  HarnessEndAgain1,
  HarnessNew1,
  HarnessTrialSites
};
#define HARNESS_IN(region, body) HARNESS_PAIR(HarnessBegin##region, HarnessEnd##region, body)

/* Runs a path once, and returns the region that measured it. In one function for all trials, the
 * compiler would join their common ends with jumps, which would be counted. */
#define HARNESS_TRIAL(name, region, body)                               \
  HARNESS_OUT_OF_LINE uint32_t harness_try_##name(HarnessSite* sites) { \
    body;                                                               \
    return region;                                                      \
  }

HARNESS_TRIAL(empty, 0, HARNESS_IN(0, (void)0))
HARNESS_TRIAL(leaf, 0, HARNESS_IN(0, HARNESS_IN(1, (void)0)))
HARNESS_TRIAL(parent, 0, HARNESS_IN(0, HARNESS_IN(2, HARNESS_IN(1, (void)0))))
HARNESS_TRIAL(recursive, 1, HARNESS_IN(1, HARNESS_IN(Again1, (void)0)))
HARNESS_TRIAL(items, 0, HARNESS_IN(0, harness_add_items(&sites[HarnessBegin1], 1)))
HARNESS_TRIAL(slow_start, 1, HARNESS_PAIR(HarnessNew1, HarnessEnd1, (void)0))
HARNESS_TRIAL(find_begin, 0, HARNESS_IN(0, HARNESS_PAIR(HarnessNew1, HarnessEnd1, (void)0)))
HARNESS_TRIAL(find_end, 0, HARNESS_IN(0, HARNESS_PAIR(HarnessBegin1, HarnessNew1, (void)0)))
HARNESS_TRIAL(find_items, 0, HARNESS_IN(0, harness_add_items(&sites[HarnessNew1], 1)))
HARNESS_TRIAL(find_recursive, 1,
              HARNESS_IN(1, HARNESS_PAIR(HarnessNew1, HarnessEndAgain1, (void)0)))

static uint32_t harness_try_name(HarnessSite* sites); /* in names.h */

HARNESS_LOCAL uint32_t harness_run_trial(HarnessCost kind) {
  static uint32_t (*const trials[HarnessCostKinds])(HarnessSite*) = {
      harness_try_empty,          harness_try_leaf,     harness_try_parent,
      harness_try_recursive,      harness_try_items,    harness_try_slow_start,
      harness_try_find_begin,     harness_try_find_end, harness_try_find_items,
      harness_try_find_recursive, harness_try_name};
  HarnessSite sites[HarnessTrialSites];
  for (uint32_t index = 0; index < HarnessTrialSites; ++index) {
    sites[index].offset = harness_offset_of(index < HarnessBeginAgain1 ? index / 2 : 1);
    sites[index].name = NULL;
  }
  sites[HarnessNew1].offset = HARNESS_UNKNOWN_REGION;
  return trials[kind](sites);
}

/* Each cost is what is left in its trial once the costs before it are taken out. */
HARNESS_LOCAL void harness_calibrate_cost(HarnessThread* thread, HarnessCost kind) {
  uint64_t samples[HARNESS_MAX_EVENTS][HARNESS_CALIBRATION_ROUNDS];
  for (unsigned round = 0; round < HARNESS_CALIBRATION_ROUNDS; ++round) {
    harness_clear_region(harness_region_at(thread, harness_offset_of(0)));
    harness_clear_region(harness_region_at(thread, harness_offset_of(1)));
    const HarnessRegion* const region =
        harness_region_at(thread, harness_offset_of(harness_run_trial(kind)));
    for (unsigned slot = 0; slot < thread->count; ++slot) {
      samples[slot][round] = region->max[slot] - thread->costs[HarnessCostEmpty][slot];
    }
  }
  for (unsigned slot = 0; slot < thread->count; ++slot) {
    thread->costs[kind][slot] = harness_median(samples[slot], HARNESS_CALIBRATION_ROUNDS);
  }
}

/* `thread` is the calling thread's state, with its probe started and no region open. */
HARNESS_LOCAL void harness_calibrate(HarnessThread* thread) {
  for (int kind = 0; kind < HarnessCostKinds && thread->count != 0; ++kind) {
    if (kind == HarnessCostParent && thread->pair_limit == 0) {
      /* With no fast path, the trial of a leaf has measured the slow one. */
      harness_add_values(thread, thread->costs[kind], thread->costs[HarnessCostLeaf]);
    } else {
      harness_calibrate_cost(thread, (HarnessCost)kind);
    }
  }
}

#endif
