/* Choosing events, and starting and stopping the probe. */
#ifndef HARNESS_RUNTIME_BARE_CONTROL_H
#define HARNESS_RUNTIME_BARE_CONTROL_H

#include "calibration.h"
#include "sinks.h"

#ifndef HARNESS_EVENTS
#define HARNESS_EVENTS HARNESS_PROBE_EVENTS
#endif

/* No event has a longer name. */
#define HARNESS_NAME_SIZE 32U

/* Copies the next name of `*list` and moves past it. Returns 0 if there is none. */
HARNESS_OUT_OF_LINE int harness_next_event(const char** list, char* name) {
  const char* text = *list;
  unsigned size = 0;
  for (; *text != '\0' && (*text != ',' || size == 0); ++text) {
    if (*text != ',' && *text != ' ' && size < HARNESS_NAME_SIZE - 1) name[size++] = *text;
  }
  name[size] = '\0';
  *list = text;
  return size != 0;
}

HARNESS_INLINE const char* harness_event_list(void) {
  return harness_state.events != NULL ? harness_state.events : HARNESS_EVENTS;
}

/* The fast path is for a list with just two events that can be counted. */
HARNESS_INLINE void harness_offer_fast_path(__attribute__((unused)) HarnessStatus status) {
#if HARNESS_HAS_FAST_PATH
  unsigned count = 0;
  HARNESS_FOR_ACTIVE(event) harness_state.pair[count++ & 1] = event;
  harness_state.is_pair =
      count == 2 && status != HarnessTooManyEvents && harness_is_first_pass() &&
      harness_probe_pair(&harness_state.probe, &harness_state.slots[harness_state.pair[0]],
                         &harness_state.slots[harness_state.pair[1]]);
  harness_state.leaf.region = harness_state.is_pair ? 0 : HARNESS_NO_FAST_PATH;
#endif
}

/* Puts as many events on counters as fit, leaving out those of earlier passes. */
HARNESS_LOCAL HARNESS_APART HarnessStatus harness_start_probe(void) {
  HarnessStatus status = HarnessOk;
  const char* list = harness_event_list();
  char name[HARNESS_NAME_SIZE];
  const int may_run = HARNESS_PROBE_MAY_RUN();
  harness_state.active = 0;
  harness_zero(&harness_state.probe, sizeof harness_state.probe);
  if (may_run) harness_probe_open(&harness_state.probe);
  for (unsigned event = 0; harness_next_event(&list, name); ++event) {
    if (event == HARNESS_MAX_EVENTS) {
      status = HarnessTooManyEvents;
      break;
    }
#if HARNESS_HAS_PASSES
    if ((harness_state.done >> event & 1) != 0) continue;
#endif
    HarnessSlot* const slot = &harness_state.slots[event];
    harness_zero(slot, sizeof *slot);
    if (may_run) {
      harness_probe_add(&harness_state.probe, name, slot);
    } else {
      slot->cause = "unprivileged";
    }
    if (slot->cause == NULL) {
      harness_state.active |= (uint32_t)1 << event;
    } else if (HARNESS_HAS_PASSES && slot->cause == kHarnessNoRoom) {
      status = HarnessTooManyEvents;
    } else if (status == HarnessOk) {
      status = HarnessUnavailable;
    }
  }
#if HARNESS_HAS_PASSES
  harness_state.ever |= harness_state.active;
#endif
  harness_offer_fast_path(status);
  harness_state.is_running = (uint8_t)may_run;
  if (may_run) harness_probe_resume(&harness_state.probe);
  return status;
}

HARNESS_LOCAL void harness_stop_probe(void) {
  if (harness_state.is_running) harness_probe_close(&harness_state.probe);
  harness_state.is_running = 0;
#if HARNESS_HAS_FAST_PATH
  harness_state.leaf.region = HARNESS_NO_FAST_PATH;
#endif
}

HARNESS_LOCAL HARNESS_APART HarnessStatus harness_set_up(void) {
  harness_stop_probe();
#if HARNESS_HAS_PASSES
  harness_state.ever = 0;
#endif
  harness_state.is_calibrated = 0;
  const HarnessStatus status = harness_start_probe();
  if (harness_state.is_running) harness_calibrate();
  harness_state.is_calibrated = harness_state.is_running;
  for (unsigned place = 0; place < HARNESS_MAX_REGIONS; ++place) {
    harness_clear(&harness_state.regions[place]);
  }
#if HARNESS_HAS_FAST_PATH
  harness_state.fast_calls = 0;
#endif
  return status;
}

static int harness_wake(void) {
  if (!harness_has_sink()) return 0;
  HARNESS_UNMARKED(harness_state.is_calibrated ? harness_start_probe() : harness_set_up());
  return 1;
}

/* Why the firmware may not start or report just now. Interrupts are held off. */
HARNESS_LOCAL HarnessStatus harness_objection(void) {
  if (!harness_has_sink()) return HarnessNoSink;
  if (harness_state.is_running && !HARNESS_PROBE_MAY_RUN()) return HarnessUnprivileged;
  return harness_open_regions() != 0 ? HarnessRegionOpen : HarnessOk;
}

HarnessStatus harness_start(const char* events) {
  uintptr_t key;
  HARNESS_MARK(HARNESS_MARKER_PAUSE, "");
  HARNESS_LOCK(key);
  HarnessStatus status = harness_objection();
  if (status == HarnessOk) {
    harness_state.events = events;
    harness_state.dropped = 0;
    HARNESS_UNMARKED(status = harness_set_up());
  }
  HARNESS_UNLOCK(key);
  HARNESS_MARK(HARNESS_MARKER_RESUME, "");
  return status;
}

#if HARNESS_HAS_PASSES

/* Moves on to the events that have not been counted yet. If there are none, goes back to the first
 * ones and returns 0. */
HARNESS_LOCAL HARNESS_APART int harness_next_pass(void) {
  harness_stop_probe();
  harness_state.done = harness_state.ever;
  harness_start_probe();
  if (harness_state.active == 0) {
    harness_stop_probe();
    harness_state.done = 0;
    return 0;
  }
  HarnessBareRegion borrowed[2];
  harness_copy_bytes(borrowed, harness_state.regions, sizeof borrowed);
  harness_calibrate();
  harness_copy_bytes(harness_state.regions, borrowed, sizeof borrowed);
  return 1;
}

HarnessStatus harness_passes(const char* events, void (*kernel)(void*), void* argument) {
  HarnessStatus status = harness_start(events);
  kernel(argument);
  if (status != HarnessTooManyEvents) return status;
  for (int goes_on = 1; goes_on;) {
    uintptr_t key;
    HARNESS_LOCK(key);
    status = harness_objection();
    HARNESS_UNMARKED(goes_on = status == HarnessOk && harness_next_pass());
    /* Calls must be counted again, whichever events are on the counters. */
    if (!goes_on) harness_state.done = 0;
    HARNESS_UNLOCK(key);
    if (goes_on) kernel(argument);
  }
  const char* list = harness_event_list();
  char name[HARNESS_NAME_SIZE];
  for (unsigned event = 0; status < HarnessRegionOpen && harness_next_event(&list, name); ++event) {
    if (event == HARNESS_MAX_EVENTS) return HarnessTooManyEvents;
    if ((harness_state.ever >> event & 1) == 0) status = HarnessUnavailable;
  }
  return status;
}

#else

HarnessStatus harness_passes(const char* events, void (*kernel)(void*), void* argument) {
  const HarnessStatus status = harness_start(events);
  kernel(argument);
  return status;
}

#endif

#endif
