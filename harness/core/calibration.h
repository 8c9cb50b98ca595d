/* Finds what each of the recorder's paths costs, by running it inside a region. */
#ifndef HARNESS_CORE_CALIBRATION_H
#define HARNESS_CORE_CALIBRATION_H

#include "marker.h"
#include "recorder.h"

/* The median of this many rounds is taken: an interrupt spoils some, and cold caches the first. */
#define HARNESS_CALIBRATION_ROUNDS 15U

/* As the macros of harness.h, with the markers' instructions but no notes. */
#ifdef HARNESS_MARKER_INSTRUCTION
#define HARNESS_BLANK_MARK() __asm__ __volatile__(HARNESS_MARKER_INSTRUCTION : : : "memory")
#else
#define HARNESS_BLANK_MARK() __asm__ __volatile__("" : : : "memory")
#endif
#define HARNESS_TRIAL(begin_site, end_site, body) \
  HARNESS_BLANK_MARK();                           \
  harness_begin(begin_site);                      \
  HARNESS_BLANK_MARK();                           \
  body;                                           \
  HARNESS_BLANK_MARK();                           \
  harness_commit(harness_stop(), end_site);       \
  HARNESS_BLANK_MARK()
#define HARNESS_TRIAL_OF(site, body) HARNESS_TRIAL(site, site, body)

/* Runs the path once. It is measured by region 0, or by region 1 if it is that region's own. */
HARNESS_OUT_OF_LINE uint32_t harness_run_trial(HarnessCost kind) {
  HarnessSite outer = {harness_offset_of(0), NULL};
  HarnessSite inner = {harness_offset_of(1), NULL};
  HarnessSite middle = {harness_offset_of(2), NULL};
  HarnessSite unknown = {HARNESS_UNKNOWN_REGION, NULL};
  switch (kind) {
    case HarnessCostLeaf:
      HARNESS_TRIAL_OF(&outer, HARNESS_TRIAL_OF(&inner, (void)0));
      return 0;
    case HarnessCostParent:
      HARNESS_TRIAL_OF(&outer, HARNESS_TRIAL_OF(&middle, HARNESS_TRIAL_OF(&inner, (void)0)));
      return 0;
    case HarnessCostRecursive:
      HARNESS_TRIAL_OF(&outer, HARNESS_TRIAL_OF(&outer, (void)0));
      return 0;
    case HarnessCostItems:
      HARNESS_TRIAL_OF(&outer, harness_add_items(&inner, 1));
      return 0;
    case HarnessCostLongStart:
      HARNESS_TRIAL(&unknown, &inner, (void)0);
      return 1;
    case HarnessCostFindBegin:
      HARNESS_TRIAL_OF(&outer, HARNESS_TRIAL(&unknown, &inner, (void)0));
      return 0;
    case HarnessCostFindEnd:
      HARNESS_TRIAL_OF(&outer, HARNESS_TRIAL(&inner, &unknown, (void)0));
      return 0;
    default:
      HARNESS_TRIAL_OF(&outer, (void)0);
      return 0;
  }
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
      samples[slot][round] = region->most[slot] - thread->costs[HarnessCostEmpty][slot];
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
      /* With no short path, the trial of a leaf has measured the long one. */
      harness_add_values(thread, thread->costs[kind], thread->costs[HarnessCostLeaf]);
    } else {
      harness_calibrate_cost(thread, (HarnessCost)kind);
    }
  }
}

#endif
