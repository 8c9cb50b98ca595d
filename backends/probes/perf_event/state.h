/* What the probe keeps for one thread. */
#ifndef HARNESS_BACKENDS_PROBES_PERF_EVENT_STATE_H
#define HARNESS_BACKENDS_PROBES_PERF_EVENT_STATE_H

#include "core_types.h"
#include "group.h"
#include "page.h"

/* Where a slot's value comes from. The last two are fallbacks where perf_event is forbidden. */
typedef enum HarnessOrigin {
  HarnessFromGroup,
  HarnessFromClock,
  HarnessFromCpuClock,
  HarnessFromUsage
} HarnessOrigin;

/* What a count of 0 means: any code runs instructions and takes cycles, so there it is a fault. */
typedef enum HarnessKind {
  HarnessSoftwareKind,
  HarnessInstructionsKind,
  HarnessCyclesKind,
  HarnessOtherPmuKind
} HarnessKind;

typedef struct HarnessProbe {
  HarnessPage* pages[HARNESS_MAX_EVENTS];    /* by member of the first group */
  unsigned char origins[HARNESS_MAX_EVENTS]; /* these two are by slot */
  unsigned char kinds[HARNESS_MAX_EVENTS];
  unsigned grouped; /* the slots that come from groups */
  unsigned count;
  unsigned width; /* of the counters, if they are read in user space; else 0 */
  int is_multiplexed;
  int has_fallen_back;
  int has_failed;
  const char* note; /* why HARNESS_PROBE was not obeyed */
  pid_t process;    /* the pages do not survive fork */
  HarnessCoreTypes types;
  /* A group runs only on the core type of its PMU. So where there are several, each has one, and
   * the first group is left with the events that count everywhere. */
  HarnessGroup groups[1 + HARNESS_MAX_CORE_TYPES];
} HarnessProbe;

HARNESS_INLINE unsigned harness_group_count(const HarnessProbe* probe) {
  return 1 + harness_hybrid_count(&probe->types);
}

#endif
