/* The probe for Linux: one pinned group of perf events for each thread. It reads them in user space
 * where the kernel allows that, and else with one read(). */
#ifndef HARNESS_PERF_PROBE_PROBE_H
#define HARNESS_PERF_PROBE_PROBE_H

#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <time.h>

#include "open.h"
#include "page.h"

#define HARNESS_PROBE_EVENTS harness_probe_events()
#define HARNESS_PROBE_TAKES_TURNS

/* Where a slot's value comes from. The last two stand in where perf_event is forbidden. */
typedef enum HarnessOrigin {
  HarnessFromGroup,
  HarnessFromClock,
  HarnessFromCpuClock,
  HarnessFromUsage
} HarnessOrigin;

/* What read() gives for a group. */
typedef struct HarnessGroupReading {
  uint64_t count;
  uint64_t times[2]; /* enabled and running */
  uint64_t values[HARNESS_MAX_EVENTS];
} HarnessGroupReading;

typedef struct HarnessProbe {
  HarnessPage* pages[HARNESS_MAX_EVENTS]; /* these three are by member of the group */
  int files[HARNESS_MAX_EVENTS];
  unsigned char slots[HARNESS_MAX_EVENTS];
  unsigned char origins[HARNESS_MAX_EVENTS]; /* these two are by slot */
  unsigned char must_advance[HARNESS_MAX_EVENTS];
  unsigned members;
  unsigned count;
  unsigned width; /* of the counters, if they are read in user space; else 0 */
  int takes_turns;
  int has_fallen_back;
  int has_failed;
  const char* note; /* why HARNESS_PROBE was not obeyed */
  uint64_t leader_id;
  pid_t process; /* the pages do not survive fork */
  HarnessGroupReading last;
} HarnessProbe;

/* Hardware events and time; with no PMU, the kernel's events too. */
HARNESS_LOCAL const char* harness_probe_events(void) {
  const HarnessCode code = {PERF_TYPE_HARDWARE, {PERF_COUNT_HW_INSTRUCTIONS, 0, 0}, ""};
  const HarnessGroupOptions options = {-1, 0, 0};
  HarnessEvent event;
  const int file = harness_open_event(&code, &options, &event);
  if (file < 0) return "instructions,cycles,cache-misses,branch-misses,time,task-clock,page-faults";
  close(file);
  return "instructions,cycles,cache-misses,branch-misses,time";
}

/* Fails for a pinned group that has lost the PMU. The raw call is no cancellation point. */
HARNESS_INLINE int harness_read_group(const HarnessProbe* probe, HarnessGroupReading* reading) {
  const size_t size = offsetof(HarnessGroupReading, values) + probe->members * sizeof(uint64_t);
  return syscall(SYS_read, (long)probe->files[0], reading, size) == (long)size &&
         reading->count == probe->members;
}

HARNESS_LOCAL uint64_t harness_leader_id(const HarnessProbe* probe) {
  uint64_t id = 0;
  return ioctl(probe->files[0], PERF_EVENT_IOC_ID, &id) == 0 ? id : 0;
}

/* A program may close every descriptor, and get our numbers for files of its own. */
HARNESS_LOCAL int harness_owns_files(const HarnessProbe* probe) {
  return probe->members != 0 && harness_leader_id(probe) == probe->leader_id;
}

/* HARNESS_PROBE is "read", or the name of the instruction; that one is the default. */
HARNESS_LOCAL int harness_wants_user_read(const HarnessProbe* probe) {
#ifdef HARNESS_USER_READ
  const char* const forced = getenv("HARNESS_PROBE");
  return !probe->takes_turns &&
         (forced == NULL || *forced == '\0' || strcmp(forced, HARNESS_USER_READ) == 0);
#else
  (void)probe;
  return 0;
#endif
}

/* Null if HARNESS_PROBE asks for nothing but what the started probe does. */
HARNESS_LOCAL const char* harness_explain_choice(const HarnessProbe* probe) {
  const char* const forced = getenv("HARNESS_PROBE");
  if (forced == NULL || *forced == '\0' || strcmp(forced, "read") == 0) return NULL;
#ifdef HARNESS_USER_READ
  if (strcmp(forced, HARNESS_USER_READ) != 0) {
    return "HARNESS_PROBE is neither read nor " HARNESS_USER_READ ", so read is used";
  }
  return probe->width != 0 ? NULL
                           : HARNESS_USER_READ " cannot read these events here, so read is used";
#else
  (void)probe;
  return "HARNESS_PROBE can only be read on this architecture, so read is used";
#endif
}

/* A group can open and yet never fit, as when the NMI watchdog holds a counter. */
HARNESS_LOCAL int harness_group_runs(const HarnessProbe* probe) {
  HarnessGroupReading reading;
  ioctl(probe->files[0], PERF_EVENT_IOC_ENABLE, 0);
  const int runs = harness_read_group(probe, &reading);
  ioctl(probe->files[0], PERF_EVENT_IOC_DISABLE, 0);
  return runs;
}

HARNESS_LOCAL HarnessAdded harness_join_group(HarnessProbe* probe, const HarnessCode* code,
                                              HarnessEvent* event) {
  HarnessGroupOptions options = {probe->members != 0 ? probe->files[0] : -1, !probe->takes_turns,
                                 0};
#ifdef HARNESS_USER_READ
  if (harness_wants_user_read(probe)) options.user_read_config1 = HARNESS_USER_READ_CONFIG1;
#endif
  int file = harness_open_event(code, &options, event);
  const int failure = errno;
  if (file < 0 && failure == EINVAL && options.leader >= 0) {
    options.leader = -1;
    file = harness_open_event(code, &options, event);
    if (file >= 0 && close(file) == 0) return harness_no_room(event);
  }
  if (file < 0) return harness_explain_failure(failure, event);
  probe->slots[probe->members] = (unsigned char)probe->count;
  probe->files[probe->members++] = file;
  if (harness_group_runs(probe)) return HarnessCounted;
  close(probe->files[--probe->members]);
  return harness_no_room(event);
}

HARNESS_LOCAL HarnessAdded harness_probe_add(HarnessProbe* probe, HarnessEvent* event) {
  HarnessCode code;
  if (!harness_encode(event, &code)) {
    return harness_refuse(event,
                          "a program on its own knows only perf's common names and raw codes",
                          "see harness list; harness stat -e passes on any other");
  }
  if (code.type == HARNESS_TYPE_CLOCK || harness_is_cpu_clock(&code)) event->unit = "ns";
  HarnessOrigin origin = HarnessFromClock;
  if (code.type != HARNESS_TYPE_CLOCK) {
    const HarnessAdded added = harness_join_group(probe, &code, event);
    origin = HarnessFromGroup;
    if (added != HarnessCounted) {
      const int faults = harness_is_software(&code, PERF_COUNT_SW_PAGE_FAULTS);
      if ((!faults && !harness_is_cpu_clock(&code)) || code.modifiers[0] != '\0') return added;
      origin = faults ? HarnessFromUsage : HarnessFromCpuClock;
      event->native = faults ? "getrusage" : "CLOCK_THREAD_CPUTIME_ID";
      event->reason = event->remedy = NULL;
    }
  }
  if (origin != HarnessFromGroup && syscall(SYS_perf_event_open, 0L, 0L, 0L, 0L, 0L) < 0 &&
      errno == ENOSYS) {
    event->note = "this may be an emulator, as there is no perf_event; if so, the value is its own";
  }
  probe->must_advance[probe->count] =
      code.type == PERF_TYPE_HARDWARE && code.modifiers[0] == '\0' &&
      (code.config[0] == PERF_COUNT_HW_INSTRUCTIONS || code.config[0] == PERF_COUNT_HW_CPU_CYCLES);
  probe->origins[probe->count++] = (unsigned char)origin;
  return HarnessCounted;
}

HARNESS_LOCAL void harness_unmap_pages(HarnessProbe* probe) {
  for (unsigned member = 0; member < probe->members; ++member) {
    if (probe->pages[member] != NULL && probe->process == getpid()) {
      munmap((void*)(uintptr_t)probe->pages[member], (size_t)sysconf(_SC_PAGESIZE));
    }
    probe->pages[member] = NULL;
  }
  probe->width = 0;
}

HARNESS_LOCAL void harness_probe_start(HarnessProbe* probe) {
  if (probe->members == 0) return;
  probe->process = getpid();
  probe->leader_id = harness_leader_id(probe);
  int in_user_space = harness_wants_user_read(probe);
  for (unsigned member = 0; member < probe->members && in_user_space; ++member) {
    void* const page =
        mmap(NULL, (size_t)sysconf(_SC_PAGESIZE), PROT_READ, MAP_SHARED, probe->files[member], 0);
    in_user_space = page != MAP_FAILED;
    if (in_user_space) probe->pages[member] = (HarnessPage*)page;
  }
  ioctl(probe->files[0], PERF_EVENT_IOC_ENABLE, 0);
#ifdef HARNESS_USER_READ
  for (unsigned member = 0; member < probe->members && in_user_space; ++member) {
    HarnessPage* const page = probe->pages[member];
    in_user_space = harness_may_read(page) && page->index != 0;
  }
  if (in_user_space && harness_has_one_core_type()) probe->width = probe->pages[0]->pmc_width;
#endif
  if (probe->width == 0) harness_unmap_pages(probe);
  probe->note = harness_explain_choice(probe);
}

HARNESS_INLINE void harness_read_members(HarnessProbe* probe, uint64_t* values) {
#ifdef HARNESS_USER_READ
  if (probe->width != 0) {
    unsigned member = 0;
    harness_fence_before();
    while (member < probe->members &&
           harness_read_page(probe->pages[member], &values[probe->slots[member]])) {
      ++member;
    }
    harness_fence_after();
    if (member == probe->members) return;
    __atomic_store_n(&probe->has_fallen_back, 1, __ATOMIC_RELAXED);
  }
#endif
  if (!probe->has_failed) {
    const int saved = errno;
    if (!harness_read_group(probe, &probe->last)) {
      __atomic_store_n(&probe->has_failed, 1, __ATOMIC_RELAXED);
    }
    errno = saved;
  }
  for (unsigned member = 0; member < probe->members; ++member) {
    values[probe->slots[member]] = probe->last.values[member];
  }
}

HARNESS_INLINE uint64_t harness_read_outside_group(unsigned origin) {
  if (origin == HarnessFromUsage) {
    struct rusage usage;
    getrusage(RUSAGE_THREAD, &usage);
    return (uint64_t)(usage.ru_minflt + usage.ru_majflt);
  }
  struct timespec now;
  clock_gettime(origin == HarnessFromClock ? CLOCK_MONOTONIC : CLOCK_THREAD_CPUTIME_ID, &now);
  return (uint64_t)now.tv_sec * 1000000000U + (uint64_t)now.tv_nsec;
}

HARNESS_INLINE void harness_probe_read(HarnessProbe* probe, uint64_t* values) {
  if (probe->members != 0) harness_read_members(probe, values);
  if (probe->members == probe->count) return;
  for (unsigned slot = 0; slot < probe->count; ++slot) {
    if (probe->origins[slot] == HarnessFromGroup) continue;
    values[slot] = harness_read_outside_group(probe->origins[slot]);
  }
}

#ifdef HARNESS_USER_READ
#define HARNESS_PROBE_READS_PAIRS

HARNESS_LOCAL int harness_probe_is_pair(const HarnessProbe* probe) {
  return probe->count == 2 && probe->members == 2 && probe->width == HARNESS_USUAL_WIDTH &&
         probe->pages[1]->pmc_width == probe->width;
}

HARNESS_INLINE int harness_probe_read_pair(HarnessProbe* probe, uint64_t* values) {
  return harness_read_two_pages(probe->pages, values);
}
#endif

HARNESS_LOCAL void harness_probe_take_turns(HarnessProbe* probe) { probe->takes_turns = 1; }

HARNESS_INLINE void harness_probe_times(const HarnessProbe* probe, uint64_t* times) {
  times[0] = probe->takes_turns ? probe->last.times[0] : 0;
  times[1] = probe->takes_turns ? probe->last.times[1] : 0;
}

HARNESS_LOCAL void harness_probe_check(const HarnessProbe* probe, unsigned slot,
                                       HarnessEvent* event) {
  if (probe->origins[slot] != HarnessFromGroup) return;
  if (event->note == NULL) event->note = probe->note;
  if (event->note == NULL && __atomic_load_n(&probe->has_fallen_back, __ATOMIC_RELAXED)) {
    event->note = "some reads needed a system call, whose cost is not taken out";
  }
  unsigned member = 0;
  while (probe->slots[member] != slot) ++member;
  HarnessGroupReading reading;
  if (__atomic_load_n(&probe->has_failed, __ATOMIC_RELAXED) || !harness_owns_files(probe) ||
      !harness_read_group(probe, &reading)) {
    harness_refuse(event, "its counter was taken away, or the program closed its descriptor",
                   "ask for fewer events, and stop other profilers");
  } else if (!probe->takes_turns && reading.times[1] < reading.times[0]) {
    event->is_partial = 1;
    event->note = "it was not counted on every core that the thread ran on";
    event->remedy = "keep the program on one kind of core, with taskset";
  } else if (probe->must_advance[slot] && reading.times[1] != 0 && reading.values[member] == 0) {
    harness_refuse(event, "its counter opens but does not count", "see harness doctor");
  }
}

HARNESS_LOCAL void harness_probe_close(HarnessProbe* probe) {
  harness_unmap_pages(probe);
  if (!harness_owns_files(probe)) return;
  while (probe->members > 0) close(probe->files[--probe->members]);
}

HARNESS_LOCAL const char* harness_probe_name(const HarnessProbe* probe) {
#ifdef HARNESS_USER_READ
  if (probe->width != 0) {
    return __atomic_load_n(&probe->has_fallen_back, __ATOMIC_RELAXED) ? HARNESS_USER_READ "+read"
                                                                      : HARNESS_USER_READ;
  }
#endif
  return probe->members != 0 ? "read" : "clock";
}

#endif
