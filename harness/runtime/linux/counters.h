/* Counters that the program reads itself: what harness::Counters wraps. */
#ifndef HARNESS_RUNTIME_LINUX_COUNTERS_H
#define HARNESS_RUNTIME_LINUX_COUNTERS_H

#include "calibration.h"
#include "process.h"

static const HarnessProcess* harness_this_process(void);

/* A probe, and what it has counted between starts and stops. */
typedef struct HarnessMeter {
  HarnessProbe probe;
  unsigned count;
  HarnessValues start;
  HarnessValues end;
  HarnessValues raw;
  HarnessValues empty;     /* the cost of a start and a stop */
  uint64_t start_times[2]; /* enabled and running */
  uint64_t times[2];
} HarnessMeter;

typedef struct HarnessSeat {
  HarnessMeter* meter; /* null if the event is not counted */
  unsigned slot;
} HarnessSeat;

struct HarnessCounters {
  HarnessEventList list;
  HarnessEngine engine;
  HarnessSeat* seats;   /* one for each event */
  HarnessMeter* meters; /* one for all events if they fit the PMU together, else one for each */
  unsigned meter_count;
  const HarnessProcess* process;
  unsigned forks; /* these two say whose counters they are */
  pthread_t thread;
  int is_misused;
  int is_running;
  uint64_t stretches;
};

/* An engine's answer fills the first meter. */
enum { HarnessSlotInstructions, HarnessSlotBranches, HarnessSlotDoubt, HarnessEngineSlots };

HARNESS_LOCAL void harness_seat_with_engine(HarnessCounters* counters) {
  counters->meter_count = 1;
  counters->meters->count = HarnessEngineSlots;
  for (unsigned index = 0; index < counters->list.count; ++index) {
    HarnessEvent* const event = &counters->list.events[index];
    const int branches =
        strcmp(event->name, "branches") == 0 || strcmp(event->name, "branches:u") == 0;
    if (!branches && strcmp(event->name, "instructions") != 0 &&
        strcmp(event->name, "instructions:u") != 0) {
      harness_refuse(event, "the emulator counts only instructions and branches",
                     "run the program on its own, with a PMU for hardware events");
    } else if (counters->engine == HarnessSilentEngine) {
      harness_refuse(event, "this QEMU cannot hand counts to the program", "use one with plugins");
    } else {
      counters->seats[index].meter = counters->meters;
      counters->seats[index].slot = branches ? HarnessSlotBranches : HarnessSlotInstructions;
    }
  }
}

/* Returns whether every event had room. */
HARNESS_LOCAL int harness_seat_events(HarnessCounters* counters, int one_each) {
  int had_room = 1;
  counters->meter_count = one_each ? counters->list.count : 1;
  for (unsigned index = 0; index < counters->list.count; ++index) {
    HarnessEvent* const event = &counters->list.events[index];
    HarnessMeter* const meter = &counters->meters[one_each ? index : 0];
#ifdef HARNESS_PROBE_TAKES_TURNS
    if (one_each) harness_probe_take_turns(&meter->probe);
#endif
    event->reason = event->remedy = NULL;
    const HarnessAdded added = meter->count < HARNESS_MAX_EVENTS
                                   ? harness_probe_add(&meter->probe, event)
                                   : harness_no_room(event);
    had_room = had_room && added != HarnessNoRoom;
    counters->seats[index].meter = added == HarnessCounted ? meter : NULL;
    if (added == HarnessCounted) counters->seats[index].slot = meter->count++;
  }
  for (unsigned index = 0; index < counters->meter_count; ++index) {
    harness_probe_start(&counters->meters[index].probe);
  }
  return had_room;
}

HARNESS_INLINE void harness_read_meter(const HarnessCounters* counters, HarnessMeter* meter,
                                       uint64_t* values) {
  if (counters->engine == HarnessNoEngine) {
    harness_probe_read(&meter->probe, values);
    return;
  }
  HarnessAnswer answer;
  harness_query(&answer);
  if (answer.version == 0) return;
  values[HarnessSlotInstructions] = answer.instructions;
  values[HarnessSlotBranches] = answer.branches;
  values[HarnessSlotDoubt] = answer.doubt;
}

/* Elsewhere they would give the owner's counts, or fault. */
HARNESS_INLINE int harness_is_owner(HarnessCounters* counters) {
  if (counters->forks != counters->process->forks ||
      !pthread_equal(counters->thread, pthread_self())) {
    counters->is_misused = 1;
  }
  return !counters->is_misused;
}

HARNESS_ENTRY void harness_counters_start(HarnessCounters* counters) {
  if (counters == NULL || !harness_is_owner(counters) || counters->is_running) return;
  counters->is_running = 1;
  for (unsigned index = 0; index < counters->meter_count; ++index) {
    HarnessMeter* const meter = &counters->meters[index];
    harness_read_meter(counters, meter, meter->start);
#ifdef HARNESS_PROBE_TAKES_TURNS
    harness_probe_times(&meter->probe, meter->start_times);
#endif
  }
}

HARNESS_ENTRY void harness_counters_stop(HarnessCounters* counters) {
  if (counters == NULL || !harness_is_owner(counters) || !counters->is_running) return;
  for (unsigned index = 0; index < counters->meter_count; ++index) {
    HarnessMeter* const meter = &counters->meters[index];
    harness_read_meter(counters, meter, meter->end);
    for (unsigned slot = 0; slot < meter->count; ++slot) {
      meter->raw[slot] += meter->end[slot] - meter->start[slot];
    }
#ifdef HARNESS_PROBE_TAKES_TURNS
    uint64_t times[2];
    harness_probe_times(&meter->probe, times);
    meter->times[0] += times[0] - meter->start_times[0];
    meter->times[1] += times[1] - meter->start_times[1];
#endif
  }
  counters->is_running = 0;
  ++counters->stretches;
}

HARNESS_ENTRY void harness_counters_reset(HarnessCounters* counters) {
  if (counters == NULL) return;
  for (unsigned index = 0; index < counters->meter_count; ++index) {
    memset(counters->meters[index].raw, 0, sizeof(HarnessValues));
    memset(counters->meters[index].times, 0, sizeof counters->meters->times);
  }
  counters->stretches = 0;
  counters->is_running = 0;
}

HARNESS_LOCAL void harness_calibrate_counters(HarnessCounters* counters) {
  for (unsigned index = 0; index < counters->meter_count; ++index) {
    HarnessMeter* const meter = &counters->meters[index];
    uint64_t samples[HARNESS_MAX_EVENTS][HARNESS_CALIBRATION_ROUNDS];
    for (unsigned round = 0; round < HARNESS_CALIBRATION_ROUNDS; ++round) {
      harness_counters_start(counters);
      HARNESS_BLANK_MARK();
      HARNESS_BLANK_MARK();
      harness_counters_stop(counters);
      for (unsigned slot = 0; slot < meter->count; ++slot) samples[slot][round] = meter->raw[slot];
      harness_counters_reset(counters);
    }
    for (unsigned slot = 0; slot < meter->count; ++slot) {
      meter->empty[slot] = harness_median(samples[slot], HARNESS_CALIBRATION_ROUNDS);
    }
  }
}

HARNESS_ENTRY void harness_counters_close(HarnessCounters* counters) {
  if (counters == NULL) return;
  for (unsigned index = 0; index < counters->meter_count; ++index) {
    if (counters->engine == HarnessNoEngine) harness_probe_close(&counters->meters[index].probe);
  }
  harness_free_events(&counters->list);
  free(counters->seats);
  free(counters->meters);
  free(counters);
}

HARNESS_LOCAL HarnessCounters* harness_make_counters(const char* events) {
  HarnessCounters* const counters = (HarnessCounters*)calloc(1, sizeof(HarnessCounters));
  if (counters == NULL) return NULL;
  counters->process = harness_this_process();
  counters->forks = counters->process->forks;
  counters->thread = pthread_self();
  counters->engine = counters->process->runner.engine;
  counters->list = harness_parse_events(events != NULL ? events : harness_default_events());
  counters->seats = (HarnessSeat*)calloc(counters->list.count + 1, sizeof(HarnessSeat));
  counters->meters = (HarnessMeter*)calloc(counters->list.count + 1, sizeof(HarnessMeter));
  if (counters->seats == NULL || counters->meters == NULL) {
    harness_counters_close(counters);
    return NULL;
  }
  if (counters->engine != HarnessNoEngine) {
    harness_seat_with_engine(counters);
    return counters;
  }
  if (!harness_seat_events(counters, 0)) {
#ifdef HARNESS_PROBE_TAKES_TURNS
    harness_probe_close(&counters->meters->probe);
    memset(counters->meters, 0, sizeof(HarnessMeter));
    harness_seat_events(counters, 1);
#endif
  }
  harness_calibrate_counters(counters);
  return counters;
}

HARNESS_ENTRY HarnessCounters* harness_counters_open(const char* events) {
  const int saved = errno;
  HarnessCounters* const counters = harness_make_counters(events);
  errno = saved;
  return counters;
}

HARNESS_ENTRY size_t harness_counters_size(const HarnessCounters* counters) {
  return counters != NULL ? counters->list.count : 0;
}

HARNESS_INLINE const char* harness_or_empty(const char* text) { return text != NULL ? text : ""; }

HARNESS_ENTRY void harness_counters_read(const HarnessCounters* counters, size_t index,
                                         HarnessReading* reading) {
  if (index >= harness_counters_size(counters)) return;
  HarnessEvent event = counters->list.events[index];
  const HarnessMeter* const meter = counters->seats[index].meter;
  const unsigned slot = counters->seats[index].slot;
  const int is_exact = counters->engine != HarnessNoEngine;
  if (meter != NULL) {
    if (!is_exact) harness_probe_check(&meter->probe, slot, &event);
    if (counters->is_misused) {
      harness_refuse(&event,
                     "the counters were used by a thread or process that did not create them",
                     "give each its own");
    } else if (counters->stretches == 0) {
      harness_refuse(&event, "nothing has been counted yet", "call start() and stop()");
    } else if (meter->times[0] != 0 && meter->times[1] == 0) {
      harness_refuse(&event, "the kernel never scheduled it on the PMU", "count for longer");
    } else if (event.is_partial) {
      harness_refuse(&event, event.note, event.remedy);
    } else if (is_exact && meter->raw[HarnessSlotDoubt] != 0) {
      harness_refuse(&event, "a fault cut a block short, so the count is not exact", NULL);
    }
  }
  reading->name = event.name;
  reading->unit = harness_or_empty(event.unit);
  reading->reason = harness_or_empty(event.reason != NULL ? event.reason : event.note);
  reading->remedy = harness_or_empty(event.remedy);
  reading->available = meter != NULL && event.reason == NULL;
  reading->source = "unavailable";
  reading->value = reading->raw = 0;
  if (!reading->available) return;

  const int is_scaled = meter->times[1] < meter->times[0];
  reading->source = is_exact ? "exact" : is_scaled ? "scaled" : "measured";
  reading->raw = meter->raw[slot];
  const uint64_t whole =
      is_scaled ? harness_scale(reading->raw, meter->times[0], meter->times[1]) : reading->raw;
  reading->value = harness_net(whole, counters->stretches * meter->empty[slot]);
}

#endif
