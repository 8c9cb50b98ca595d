/* Finds what each visit costs, by making it inside a region. No region may be open, and the first
 * two of the table are borrowed. */
#ifndef HARNESS_RUNTIME_BARE_CALIBRATION_H
#define HARNESS_RUNTIME_BARE_CALIBRATION_H

#include "recorder.h"

/* The minimum of this many rounds is taken. Interrupts are held off, but caches start cold. */
#define HARNESS_CALIBRATION_ROUNDS 8U

enum { HarnessOuter, HarnessInner };
static HarnessBareSite harness_outer_site;
static HarnessBareSite harness_inner_site;
#if HARNESS_HAS_FAST_PATH
static HarnessBareSite
    harness_fast_site; /* of the inner region; the other two take the slow path */
#endif

/* As the macros of harness.h, with the markers' instructions but no notes. */
#define HARNESS_TRY(call) \
  HARNESS_BLANK_MARK();   \
  call;                   \
  HARNESS_BLANK_MARK()
#define HARNESS_TRY_PAIR(begin, end, body)                 \
  HARNESS_TRY(HARNESS_CALL_BEGIN(harness_##begin##_site)); \
  body;                                                    \
  HARNESS_TRY(HARNESS_CALL_END(harness_##end##_site))

/* In one function for all trials, the compiler would join their common ends with jumps. */
#define HARNESS_TRIAL(name, body)                                                              \
  static HARNESS_ONE_COPY void harness_try_##name(__attribute__((unused)) HarnessTask* task) { \
    body;                                                                                      \
  }
#define HARNESS_TRIAL_INSIDE(name, body) HARNESS_TRIAL(name, HARNESS_TRY_PAIR(outer, outer, body))

HARNESS_TRIAL_INSIDE(end, (void)0)
HARNESS_TRIAL_INSIDE(begin, HARNESS_TRY_PAIR(inner, inner, (void)0))
HARNESS_TRIAL_INSIDE(tick, HARNESS_TRY(harness_visit_tick()))
/* The marker of a task is two instructions. */
#define HARNESS_TRY_SWITCH()                              \
  HARNESS_TRY(HARNESS_BLANK_MARK(); HARNESS_BLANK_MARK(); \
              HARNESS_CALL_WITH_COPY(harness_visit_switch, HarnessTask, task))
HARNESS_TRIAL_INSIDE(switch, HARNESS_TRY_SWITCH())

/* The count is whatever the registers hold, and the markers are those of the begin that follows. */
#define HARNESS_TRY_ITEMS()                         \
  HARNESS_ARGUMENT(uintptr_t, low, 1);              \
  HARNESS_ARGUMENT(uintptr_t, high, 2);             \
  __asm__ __volatile__("" : "=r"(low), "=r"(high)); \
  HARNESS_CALL_WITH_ITEMS(harness_inner_site, low, high)
HARNESS_TRIAL_INSIDE(items, HARNESS_TRY_ITEMS())

#if HARNESS_HAS_FAST_PATH
HARNESS_TRIAL(late_own, HARNESS_TRY_PAIR(fast, inner, (void)0))
HARNESS_TRIAL_INSIDE(late_outer, HARNESS_TRY_PAIR(fast, inner, (void)0))
HARNESS_TRIAL_INSIDE(fast_outer, HARNESS_TRY_PAIR(fast, fast, (void)0))
HARNESS_TRIAL(fast_own, HARNESS_TRY_PAIR(fast, fast, (void)0))
#endif

/* A cost may be negative, and a total never is. So each trial starts from a cost that is too low by
 * this much. */
#define HARNESS_TRIAL_BIAS (HARNESS_ON_CORTEX_M ? 1 << 12 : 1 << 20)

HARNESS_INLINE void harness_calibrate_cost(unsigned kind) {
  static void (*const trials[HarnessCostKinds])(HarnessTask*) = {
      harness_try_end,      harness_try_begin,      harness_try_items,      harness_try_tick,
      harness_try_switch,
#if HARNESS_HAS_FAST_PATH
      harness_try_late_own, harness_try_late_outer, harness_try_fast_outer, harness_try_fast_own,
#endif
  };
  HarnessBareRegion* measured = &harness_state.regions[HarnessOuter];
  for (unsigned event = 0; event < HARNESS_MAX_EVENTS; ++event) {
    harness_state.costs[kind][event] = -HARNESS_TRIAL_BIAS;
    HARNESS_PLAIN_LOOP();
  }
#if HARNESS_HAS_FAST_PATH
  if (kind == HarnessLateOwn || kind == HarnessFastOwn) ++measured;
  harness_state.fast_calls -= harness_state.regions[HarnessInner].fast.calls;
  harness_clear(&harness_state.regions[HarnessInner]);
#endif
  harness_clear(measured);
  for (unsigned round = 0; round < HARNESS_CALIBRATION_ROUNDS; ++round) {
    trials[kind](harness_this_task());
  }
#if HARNESS_HAS_FAST_PATH
  harness_merge_fast_calls(measured);
#endif
  HARNESS_FOR_ACTIVE(event) {
    harness_state.costs[kind][event] =
        (HarnessCostValue)(~measured->totals[event].inverted_min - HARNESS_TRIAL_BIAS);
  }
}

#if HARNESS_HAS_MEMORY
/* Finds how far below its site an empty region leaves a mark. */
HARNESS_OUT_OF_LINE void harness_calibrate_depth(void) {
  const HarnessStack* const stack = harness_take_old_mark();
  if (stack == NULL) return;
  const uintptr_t site = harness_stack_pointer();
  harness_try_end(NULL);
  const size_t own = harness_state.regions[HarnessOuter].stack_peak - (stack->top - site);
  if (!harness_state.regions[HarnessOuter].stack_was_full) harness_stacks.own = own;
}
#endif

/* Leaves figures in the two regions. */
HARNESS_LOCAL void harness_calibrate(void) {
  unsigned kinds = HarnessVisitSwitch + 1;
  harness_outer_site.region = &harness_state.regions[HarnessOuter];
  harness_inner_site.region = &harness_state.regions[HarnessInner];
#if HARNESS_HAS_FAST_PATH
  harness_fast_site.region = &harness_state.regions[HarnessInner];
  HARNESS_PLAIN_LOOP();
  harness_outer_site.leaf = &harness_outer_site.leaf;
  harness_inner_site.leaf = &harness_inner_site.leaf;
  harness_fast_site.leaf = &harness_state.leaf;
  if (harness_state.is_pair) kinds = HarnessCostKinds;
#endif
#if HARNESS_HAS_MEMORY
  harness_stacks.is_resting = 1;
#endif
  for (unsigned kind = 0; kind < kinds; ++kind) harness_calibrate_cost(kind);
#if HARNESS_HAS_MEMORY
  harness_stacks.is_resting = 0;
  harness_calibrate_depth();
#endif
}

#endif
