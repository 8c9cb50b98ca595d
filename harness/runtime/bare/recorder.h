/* A visit to the runtime: pause the probe, record the stretch that has ended, do the work, resume.
 *
 * The work is never counted, however long it takes. What is counted is the way in and the way out,
 * which have no branch that depends on the work, and are calibrated. */
#ifndef HARNESS_RUNTIME_BARE_RECORDER_H
#define HARNESS_RUNTIME_BARE_RECORDER_H

#include "fast_path.h"
#include "frames.h"
#include "interrupts.h"
#include "names.h"
#include "stack.h"

/* Starts the probe if there is a sink, and returns whether it runs. */
static int harness_wake(void);

HARNESS_INLINE void harness_record_stretch(HarnessVisit visit) {
#if HARNESS_HAS_FAST_PATH
  harness_record_fast_calls();
#endif
  HarnessFrame* const top = harness_top();
  if (top == NULL) return;
  HARNESS_FOR_ACTIVE(event) {
    uint64_t count = 0;
    top->doubts[event] |=
        (uint8_t)harness_probe_count(&harness_state.probe, &harness_state.slots[event], &count);
    top->sums[event] += count - (uint64_t)harness_state.costs[visit][event];
  }
}

HARNESS_INLINE void harness_begin_region(HarnessBareRegion* region) {
#if HARNESS_HAS_MEMORY
  HarnessStack* const stack = harness_take_mark();
  HarnessFrame* const frame = harness_push(region);
  if (frame != NULL) frame->stack = stack;
#else
  harness_push(region);
#endif
}

HARNESS_INLINE void harness_end_region(HarnessBareRegion* region) {
#if HARNESS_HAS_MEMORY
  const HarnessStack* const stack = harness_take_mark();
  harness_record_depth(region, harness_frame_of(region), stack);
#endif
  harness_close(region);
}

HARNESS_OUT_OF_LINE void harness_work(void* subject, uintptr_t low, uintptr_t high,
                                      HarnessVisit visit) {
#ifdef HARNESS_PROBE_COUNTS_TICKS
  if (visit == HarnessVisitTick && harness_state.is_calibrated) {
    harness_state.has_ticked = 1;
    harness_probe_tick(&harness_state.probe);
  }
#endif
  harness_record_stretch(visit);
  if (visit == HarnessVisitSwitch) harness_state.task = (HarnessTask*)subject;
  if (visit > HarnessVisitItems) return;

  HarnessBareSite* const site = (HarnessBareSite*)subject;
#if HARNESS_NAME_BYTES
  if (site == &harness_naming_site) {
    harness_push_named((HarnessGivenName*)low);
    *(char*)high = 1; /* an engine has been told */
    return;
  }
  HarnessBareRegion* const region =
      site == &harness_named_site ? harness_named_region(visit) : harness_region_of(site);
#else
  HarnessBareRegion* const region = harness_region_of(site);
#endif
  if (region == NULL) {
    if (visit == HarnessVisitBegin) harness_drop(site->name);
  } else if (visit == HarnessVisitBegin) {
    harness_begin_region(region);
  } else if (visit == HarnessVisitEnd) {
    harness_end_region(region);
  } else if (harness_is_first_pass()) {
    region->items += (uint64_t)high << 32 | low;
    HARNESS_PLAIN_LOOP();
    ++region->item_calls;
  }
}

/* A hook does not start the probe. */
HARNESS_LOCAL int harness_arrive(void* subject, HarnessVisit visit) {
  if (visit == HarnessVisitSwitch) harness_state.task = (HarnessTask*)subject;
#ifdef HARNESS_PROBE_COUNTS_TICKS
  if (visit == HarnessVisitTick) harness_state.has_ticked = 1;
#endif
  return visit <= HarnessVisitItems && harness_wake();
}

/* Clang and GCC would otherwise make a copy for calibration's calls. */
#ifdef __clang__
#define HARNESS_ONE_COPY __attribute__((noinline, used))
#else
#define HARNESS_ONE_COPY __attribute__((noinline, noclone, used))
#endif

static HARNESS_ONE_COPY void harness_visit(void* subject, uintptr_t low, uintptr_t high,
                                           HarnessVisit visit) {
  uintptr_t key;
  if (!HARNESS_LIKELY(HARNESS_PROBE_MAY_RUN())) {
    if (visit == HarnessVisitBegin) harness_drop(((HarnessBareSite*)subject)->name);
    return;
  }
  HARNESS_LOCK(key);
  if (HARNESS_LIKELY(harness_state.is_running) || harness_arrive(subject, visit)) {
    harness_probe_pause(&harness_state.probe);
    harness_work(subject, low, high, visit);
    harness_probe_resume(&harness_state.probe);
  }
  HARNESS_UNLOCK(key);
}

#if HARNESS_HAS_FAST_PATH
#define HARNESS_LONG_ENTRY(name) __attribute__((visibility("hidden"))) harness_long_##name
#else
#define HARNESS_LONG_ENTRY(name) harness_visit_##name
#endif

#ifdef __cplusplus
extern "C" {
#endif

HARNESS_ONE_COPY void HARNESS_LONG_ENTRY(begin)(HarnessBareSite* site) {
  harness_visit(site, 0, 0, HarnessVisitBegin);
}
HARNESS_ONE_COPY void HARNESS_LONG_ENTRY(end)(HarnessBareSite* site) {
  harness_visit(site, 0, 0, HarnessVisitEnd);
}
HARNESS_ONE_COPY void harness_visit_items(HarnessBareSite* site, uintptr_t low, uintptr_t high) {
  harness_visit(site, low, high, HarnessVisitItems);
}
HARNESS_ONE_COPY void harness_visit_tick(void) { harness_visit(NULL, 0, 0, HarnessVisitTick); }
HARNESS_ONE_COPY void harness_visit_switch(HarnessTask* next) {
  harness_visit(next, 0, 0, HarnessVisitSwitch);
}

#ifdef __cplusplus
}
#endif

#endif
