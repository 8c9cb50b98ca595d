/* The probe for a Cortex-M that has no other counter: cycles, from SysTick.
 *
 * If the timer is off, harness takes it and restarts it for each stretch. If it or its interrupt is
 * on, now or later, it belongs to the firmware: nothing is written, and CTRL is not read again,
 * since that clears a flag which an RTOS may need. Wraps are then known from harness_tick in
 * SysTick's handler. */
#ifndef HARNESS_BACKENDS_PROBES_CORTEX_M_SYSTICK_H
#define HARNESS_BACKENDS_PROBES_CORTEX_M_SYSTICK_H

#include "core.h"

#define HARNESS_PROBE_NAME "systick"
#define HARNESS_PROBE_EVENTS "cycles"
#define HARNESS_PROBE_MAX_EVENTS 1
#define HARNESS_PROBE_COUNTS_TICKS
#define HARNESS_PROBE_LOST_REASON "SysTick was moved to another clock"

#define HARNESS_SYSTICK_CONTROL 0xe000e010U
#define HARNESS_SYSTICK_RELOAD 0xe000e014U
#define HARNESS_SYSTICK_VALUE 0xe000e018U
#define HARNESS_ICSR 0xe000ed04U

enum {
  HarnessSysTickOn = 1,
  HarnessSysTickInterrupt = 2,
  HarnessSysTickCoreClock = 4,
  HarnessSysTickReachedZero = 1 << 16,
  HarnessSysTickPending = 1 << 26, /* in ICSR */
  /* Not the greatest value, which firmware may well choose: this one shows whose the timer is. */
  HarnessSysTickOwnReload = 0xfffffd
};

typedef struct HarnessProbe {
  const char* cause;
  uint32_t old_control; /* these two are of a timer that was borrowed */
  uint32_t old_reload;
  uint32_t reload;
  uint32_t start; /* cycles since the timer reached 0, at the resume */
  uint32_t end;   /* and at the pause */
  uint8_t is_shared;
  uint8_t has_other_clock;
  uint8_t is_ahead; /* a wrap has been counted, and its harness_tick is yet to come */
  uint8_t has_wrapped;
  uint8_t doubts;
} HarnessProbe;

HARNESS_INLINE uint32_t harness_systick_phase(const HarnessProbe* probe) {
  const uint32_t value = harness_load(HARNESS_SYSTICK_VALUE);
  return (probe->reload + 1 - value) & (0U - (uint32_t)(value != 0));
}

HARNESS_INLINE int harness_systick_is_pending(void) {
  return (harness_load(HARNESS_ICSR) & HarnessSysTickPending) != 0;
}

HARNESS_LOCAL void harness_probe_open(HarnessProbe* probe) {
  const uint32_t control = harness_load(HARNESS_SYSTICK_CONTROL);
  probe->is_shared = (control & (HarnessSysTickOn | HarnessSysTickInterrupt)) != 0;
  probe->cause = "systick-clock";
  if (probe->is_shared && (control & HarnessSysTickCoreClock) == 0) return;
  if (!probe->is_shared) {
    probe->old_control = control & HarnessSysTickCoreClock;
    probe->old_reload = harness_load(HARNESS_SYSTICK_RELOAD);
    harness_store(HARNESS_SYSTICK_RELOAD, HarnessSysTickOwnReload);
    harness_store(HARNESS_SYSTICK_VALUE, 0);
    harness_store(HARNESS_SYSTICK_CONTROL, HarnessSysTickOn | HarnessSysTickCoreClock);
  }
  probe->reload = harness_load(HARNESS_SYSTICK_RELOAD);
  probe->is_ahead = (uint8_t)harness_systick_is_pending();
  probe->end = harness_systick_phase(probe);
  harness_exercise();
  probe->cause = harness_systick_phase(probe) == probe->end ? "stuck" : NULL;
}

HARNESS_LOCAL void harness_probe_add(HarnessProbe* probe, const char* name, HarnessSlot* slot) {
  slot->cause = harness_is(name, "cycles") ? probe->cause : "systick-event";
  if (slot->cause == NULL) slot->native = "SysTick";
}

HARNESS_OUT_OF_LINE void harness_probe_resume(HarnessProbe* probe) {
  if (probe->cause != NULL) return;
  if (!probe->is_shared) harness_store(HARNESS_SYSTICK_VALUE, 0);
  probe->start = harness_systick_phase(probe);
  /* A wrap since the pause belongs to no stretch. */
  probe->is_ahead |= (uint8_t)(probe->is_shared & (probe->start < probe->end));
}

/* A stretch on a shared timer holds one wrap at most, as each wrap's handler ends it. */
HARNESS_LOCAL void harness_systick_find_wrap(HarnessProbe* probe) {
  const int went_back = probe->end < probe->start;
  /* If it became pending only after the value was read, the next value is lower. */
  const int is_due = harness_systick_is_pending() && harness_systick_phase(probe) >= probe->end;
  probe->has_wrapped = went_back || (is_due && !probe->is_ahead);
  if (probe->has_wrapped && probe->is_ahead) probe->doubts = HarnessWrapped;
  probe->is_ahead |= probe->has_wrapped;
}

HARNESS_OUT_OF_LINE void harness_probe_pause(HarnessProbe* probe) {
  if (probe->cause != NULL) return;
  probe->end = harness_systick_phase(probe);
  probe->doubts = 0;
  const uint32_t reload = harness_load(HARNESS_SYSTICK_RELOAD);
  if (reload != probe->reload) {
    /* The firmware has taken the timer or changed its period, at a time unknown. */
    if (!probe->is_shared) {
      probe->has_other_clock =
          (harness_load(HARNESS_SYSTICK_CONTROL) & HarnessSysTickCoreClock) == 0;
    }
    probe->reload = reload;
    probe->is_shared = 1;
    probe->start = probe->end = harness_systick_phase(probe);
    probe->has_wrapped = 0;
    probe->doubts = HarnessWrapped;
  } else if (probe->is_shared) {
    harness_systick_find_wrap(probe);
  } else {
    probe->has_wrapped = (harness_load(HARNESS_SYSTICK_CONTROL) & HarnessSysTickReachedZero) != 0;
    if (probe->has_wrapped && harness_systick_phase(probe) < probe->end) probe->has_wrapped = 0;
    if (probe->has_wrapped) probe->doubts = HarnessWrapped;
  }
}

/* Follows the pause of a harness_tick, which on a shared timer stands for one wrap. */
HARNESS_LOCAL void harness_probe_tick(HarnessProbe* probe) {
  if (!probe->is_shared) return;
  if (!probe->is_ahead && probe->doubts == 0) probe->has_wrapped = 1;
  probe->is_ahead = 0;
}

HARNESS_LOCAL unsigned harness_probe_count(HarnessProbe* probe,
                                           __attribute__((unused)) const HarnessSlot* slot,
                                           uint64_t* count) {
  *count = probe->end - probe->start + (probe->has_wrapped ? probe->reload + 1 : 0);
  if (probe->has_other_clock) return HarnessLost;
  return probe->doubts | (probe->is_shared ? (unsigned)HarnessNeedsTicks : 0U);
}

HARNESS_LOCAL void harness_probe_close(HarnessProbe* probe) {
  if (probe->reload != HarnessSysTickOwnReload || probe->is_shared) return;
  if (harness_load(HARNESS_SYSTICK_RELOAD) != probe->reload) return;
  harness_store(HARNESS_SYSTICK_CONTROL, probe->old_control);
  harness_store(HARNESS_SYSTICK_RELOAD, probe->old_reload);
  harness_store(HARNESS_SYSTICK_VALUE, 0); /* else its first period would be what is left of ours */
}

HARNESS_INLINE uint32_t harness_probe_cpu(__attribute__((unused)) const HarnessProbe* probe) {
  return harness_cpuid();
}

#endif
