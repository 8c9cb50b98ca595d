/* A group of perf events: they get their counters together, and one read() gives them all. */
#ifndef HARNESS_BACKENDS_PROBES_PERF_EVENT_GROUP_H
#define HARNESS_BACKENDS_PROBES_PERF_EVENT_GROUP_H

#include <sys/ioctl.h>

#include "open.h"

/* What read() gives for a group. */
typedef struct HarnessGroupReading {
  uint64_t count;
  uint64_t times[2]; /* enabled and running */
  uint64_t values[HARNESS_MAX_EVENTS];
} HarnessGroupReading;

typedef struct HarnessGroup {
  int files[HARNESS_MAX_EVENTS]; /* these two are by member */
  unsigned char slots[HARNESS_MAX_EVENTS];
  unsigned members;
  uint64_t leader_id;
  HarnessGroupReading last;
} HarnessGroup;

/* Fails for a pinned group that has lost the PMU. The raw call is no cancellation point. */
HARNESS_INLINE int harness_read_group(const HarnessGroup* group, HarnessGroupReading* reading) {
  const size_t size = offsetof(HarnessGroupReading, values) + group->members * sizeof(uint64_t);
  return syscall(SYS_read, (long)group->files[0], reading, size) == (long)size &&
         reading->count == group->members;
}

HARNESS_LOCAL uint64_t harness_leader_id(const HarnessGroup* group) {
  uint64_t id = 0;
  return ioctl(group->files[0], PERF_EVENT_IOC_ID, &id) == 0 ? id : 0;
}

/* A program may close every descriptor, and get our numbers for files of its own. */
HARNESS_LOCAL int harness_owns_files(const HarnessGroup* group) {
  return group->members != 0 && harness_leader_id(group) == group->leader_id;
}

/* A group can open and yet never fit, as when the NMI watchdog holds a counter. */
HARNESS_LOCAL int harness_group_runs(const HarnessGroup* group) {
  HarnessGroupReading reading;
  ioctl(group->files[0], PERF_EVENT_IOC_ENABLE, 0);
  const int runs = harness_read_group(group, &reading);
  ioctl(group->files[0], PERF_EVENT_IOC_DISABLE, 0);
  return runs;
}

/* Takes the newest member out again, if it is that of `slot`. */
HARNESS_LOCAL void harness_leave_group(HarnessGroup* group, unsigned slot) {
  if (group->members != 0 && group->slots[group->members - 1] == slot) {
    close(group->files[--group->members]);
  }
}

HARNESS_LOCAL HarnessAdded harness_join_group(HarnessGroup* group, unsigned slot,
                                              const HarnessCode* code, HarnessGroupOptions options,
                                              HarnessEvent* event) {
  if (group->members == HARNESS_MAX_EVENTS) return harness_no_room(event);
  options.leader = group->members != 0 ? group->files[0] : -1;
  int file = harness_open_event(code, &options, event);
  const int failure = errno;
  if (file < 0 && failure == EINVAL && options.leader >= 0) {
    options.leader = -1;
    file = harness_open_event(code, &options, event);
    if (file >= 0 && close(file) == 0) return harness_no_room(event);
  }
  if (file < 0) return harness_explain_failure(code, failure, event);
  group->slots[group->members] = (unsigned char)slot;
  group->files[group->members++] = file;
  if (harness_group_runs(group)) return HarnessCounted;
  harness_leave_group(group, slot);
  return harness_no_room(event);
}

HARNESS_LOCAL void harness_start_group(HarnessGroup* group) {
  if (group->members == 0) return;
  group->leader_id = harness_leader_id(group);
  ioctl(group->files[0], PERF_EVENT_IOC_ENABLE, 0);
}

HARNESS_LOCAL void harness_close_group(HarnessGroup* group) {
  if (!harness_owns_files(group)) return;
  while (group->members > 0) close(group->files[--group->members]);
}

#endif
