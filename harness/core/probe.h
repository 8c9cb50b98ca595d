/* The interface of a probe, which reads counters inside the measured program. One header, chosen at
 * compile time, defines the following. docs/reference/extending.md has the full contract.
 *
 *   HARNESS_PROBE_EVENTS    the default events, as a list in a string
 *   HarnessProbe            one thread's state; it starts as zero bytes
 *   HarnessAdded harness_probe_add(HarnessProbe*, HarnessEvent*)
 *   void harness_probe_start(HarnessProbe*)
 *   void harness_probe_read(HarnessProbe*, uint64_t* values)
 *   void harness_probe_check(const HarnessProbe*, unsigned slot, HarnessEvent*)
 *   void harness_probe_close(HarnessProbe*)
 *   const char* harness_probe_name(const HarnessProbe*)
 */
#ifndef HARNESS_CORE_PROBE_H
#define HARNESS_CORE_PROBE_H

#include <stddef.h>
#include <stdint.h>

#include "compiler.h"

/* How many events a thread can count at once. */
#ifndef HARNESS_MAX_EVENTS
#define HARNESS_MAX_EVENTS 8
#endif

/* These two are shared by the probe for perf_event and `harness stat`, which divides the PMU
 * between regions and totals: the probe's default events, and the variable that names those to
 * leave out. */
#define HARNESS_PMU_EVENTS "instructions,cycles,cache-misses,branch-misses"
#define HARNESS_WITHHELD_VARIABLE "HARNESS_WITHHELD"

/* A string that does not apply is null. The others last as long as the program. */
typedef struct HarnessEvent {
  const char* name;
  const char* code; /* what follows '=' in the list: the probe's own encoding of the event */

  /* The probe sets these. */
  const char* unit;   /* "ns" for a clock */
  const char* native; /* what is really counted */
  const char* note;   /* what must be known to use the value */
  const char* reason; /* why there is no value */
  const char* remedy;
  int is_partial;  /* it missed some of the time, so its values are lower bounds */
  int is_inflated; /* it counts more than its name says, so its values are upper bounds */
} HarnessEvent;

typedef enum HarnessAdded {
  HarnessCounted, /* it has the next slot of `values` */
  HarnessRefused, /* it has a reason */
  HarnessNoRoom   /* it has a reason, but might be counted with fewer others */
} HarnessAdded;

HARNESS_INLINE HarnessAdded harness_refuse(HarnessEvent* event, const char* reason,
                                           const char* remedy) {
  event->reason = reason;
  event->remedy = remedy;
  return HarnessRefused;
}

HARNESS_INLINE HarnessAdded harness_no_room(HarnessEvent* event) {
  harness_refuse(event, "there are more events than counters",
                 "ask for fewer at a time, and no more than HARNESS_MAX_EVENTS");
  return HarnessNoRoom;
}

#endif
