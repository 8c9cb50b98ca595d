/* Whether an event was counted for all of the time, before its values are believed. */
#ifndef HARNESS_BACKENDS_PROBES_PERF_EVENT_CHECK_H
#define HARNESS_BACKENDS_PROBES_PERF_EVENT_CHECK_H

#include "state.h"

/* What the groups that hold one slot's events have counted. */
typedef struct HarnessCoverage {
  unsigned groups;
  uint64_t enabled;
  uint64_t running;
  int is_stuck;
} HarnessCoverage;

/* The cycle counter is separate hardware, but the others are frozen together with instructions. */
HARNESS_LOCAL int harness_is_stuck(const HarnessProbe* probe, const HarnessGroup* group,
                                   const HarnessGroupReading* reading, unsigned member) {
  const unsigned kind = probe->kinds[group->slots[member]];
  if (kind == HarnessSoftwareKind || reading->values[member] != 0) return 0;
  int is_stuck = kind != HarnessOtherPmuKind;
  for (unsigned other = 0; other < group->members; ++other) {
    is_stuck |=
        probe->kinds[group->slots[other]] == HarnessInstructionsKind && reading->values[other] == 0;
  }
  /* A thread may pass through a core type, for less than a millisecond, in the kernel alone. */
  const uint64_t running = reading->times[1];
  return is_stuck && running != 0 && (running == reading->times[0] || running > 1000000);
}

/* Returns 0 if a group can no longer be read. */
HARNESS_LOCAL int harness_find_coverage(const HarnessProbe* probe, unsigned slot,
                                        HarnessCoverage* coverage) {
  for (const HarnessGroup* group = probe->groups;
       group != probe->groups + harness_group_count(probe); ++group) {
    for (unsigned member = 0; member < group->members; ++member) {
      if (group->slots[member] != slot) continue;
      HarnessGroupReading reading;
      if (!harness_owns_files(group) || !harness_read_group(group, &reading)) return 0;
      if (coverage->groups++ == 0) coverage->enabled = reading.times[0];
      coverage->running += reading.times[1];
      coverage->is_stuck |= harness_is_stuck(probe, group, &reading, member);
    }
  }
  return 1;
}

HARNESS_LOCAL void harness_probe_check(const HarnessProbe* probe, unsigned slot,
                                       HarnessEvent* event) {
  if (probe->origins[slot] != HarnessFromGroup) return;
  if (event->note == NULL) event->note = probe->note;
  if (event->note == NULL && __atomic_load_n(&probe->has_fallen_back, __ATOMIC_RELAXED)) {
    event->note = "some reads needed a system call, whose cost is not taken out";
  }
  HarnessCoverage coverage = {0, 0, 0, 0};
  if (__atomic_load_n(&probe->has_failed, __ATOMIC_RELAXED) ||
      !harness_find_coverage(probe, slot, &coverage)) {
    harness_refuse(event, "its counter was taken away, or the program closed its descriptor",
                   "ask for fewer events, and stop other profilers");
    return;
  }
  /* Time without a counter is either spent on another core type, or waiting for a counter. */
  const int may_be_elsewhere =
      probe->types.count > 1 ? coverage.groups < probe->types.count : !probe->is_multiplexed;
  if (coverage.is_stuck) {
    harness_refuse(event, "its counter opens but does not count", "see harness doctor");
  } else if (may_be_elsewhere && coverage.running < coverage.enabled) {
    event->is_partial = 1;
    event->note = "it was not counted on every core that the thread ran on";
    event->remedy = "keep the program on one kind of core, with taskset";
  }
}

#endif
