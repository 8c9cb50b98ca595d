/* The probe for Linux: a pinned group of perf events for each thread and core type. It reads them
 * in user space where the kernel allows that, and else with one read() for each group. */
#ifndef HARNESS_BACKENDS_PROBES_PERF_EVENT_PROBE_H
#define HARNESS_BACKENDS_PROBES_PERF_EVENT_PROBE_H

#include <sys/mman.h>
#include <sys/resource.h>
#include <time.h>

#include "check.h"
#include "state.h"

#define HARNESS_PROBE_EVENTS harness_probe_events()
#define HARNESS_PROBE_TAKES_TURNS

/* With no PMU, the kernel's events are added. */
HARNESS_LOCAL const char* harness_probe_events(void) {
  return harness_try_generic(PERF_COUNT_HW_INSTRUCTIONS, "") == 0 ? HARNESS_PMU_EVENTS ",time"
                                                                  : HARNESS_PMU_EVENTS
             ",time,task-clock,page-faults";
}

/* HARNESS_PROBE is "read", or the name of the instruction; that one is the default. With two core
 * types, a thread could move between reading `index` and the counter, to a core where that faults.
 */
HARNESS_LOCAL int harness_wants_user_read(const HarnessProbe* probe) {
#ifdef HARNESS_USER_READ
  const char* const forced = getenv("HARNESS_PROBE");
  return !probe->is_multiplexed && probe->types.are_known && probe->types.count <= 1 &&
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
  return "this architecture supports only HARNESS_PROBE=read, so read is used";
#endif
}

/* Whether `harness stat` keeps the counter for its totals. It names such events between commas. */
HARNESS_LOCAL int harness_is_withheld(const char* name) {
  const char* const list = getenv(HARNESS_WITHHELD_VARIABLE);
  const size_t length = strlen(name);
  for (const char* comma = list != NULL ? strchr(list, ',') : NULL; comma != NULL;
       comma = strchr(comma + 1, ',')) {
    if (strncmp(comma + 1, name, length) == 0 && comma[1 + length] == ',') return 1;
  }
  return 0;
}

/* The event is counted if some core type has it, and all that have it have room. */
HARNESS_LOCAL HarnessAdded harness_join_groups(HarnessProbe* probe, const HarnessCode* code,
                                               HarnessEvent* event) {
  HarnessGroupOptions options = {-1, !probe->is_multiplexed, 0};
  if (options.is_pinned && harness_is_withheld(event->name)) {
    harness_refuse(event, "the PMU has too few counters for it beside the program's totals",
                   "name fewer events with -e, or count only regions with --backend probe");
    return HarnessNoRoom;
  }
  if (harness_needs_pmu(code)) harness_read_core_types(&probe->types);
#ifdef HARNESS_USER_READ
  if (harness_wants_user_read(probe)) options.user_read_config1 = HARNESS_USER_READ_CONFIG1;
#endif
  HarnessCode parts[HARNESS_MAX_CORE_TYPES];
  const unsigned count = harness_split_event(&probe->types, event, code, parts);
  HarnessAdded outcome =
      harness_refuse(event, "this kernel cannot count that generic event on each core type",
                     "give its raw code, or use Linux 6.6");
  for (unsigned part = 0; part < count && outcome != HarnessNoRoom; ++part) {
    HarnessGroup* const group = &probe->groups[harness_core_type_of(&probe->types, &parts[part])];
    const HarnessAdded added =
        harness_join_group(group, probe->count, &parts[part], options, event);
    if (added != HarnessRefused) outcome = added;
  }
  if (outcome == HarnessCounted) {
    event->reason = event->remedy = NULL;
    ++probe->grouped;
    return outcome;
  }
  for (unsigned group = 0; group < harness_group_count(probe); ++group) {
    harness_leave_group(&probe->groups[group], probe->count);
  }
  return outcome;
}

HARNESS_LOCAL HarnessKind harness_kind_of(const HarnessCode* code) {
  if (!harness_needs_pmu(code)) return HarnessSoftwareKind;
  if (code->type == PERF_TYPE_HARDWARE && code->modifiers[strspn(code->modifiers, "u")] == '\0') {
    if ((uint32_t)code->config[0] == PERF_COUNT_HW_INSTRUCTIONS) return HarnessInstructionsKind;
    if ((uint32_t)code->config[0] == PERF_COUNT_HW_CPU_CYCLES) return HarnessCyclesKind;
  }
  return HarnessOtherPmuKind;
}

HARNESS_LOCAL HarnessAdded harness_probe_add(HarnessProbe* probe, HarnessEvent* event) {
  HarnessCode code;
  if (!harness_encode(event, &code)) {
    return harness_refuse(event,
                          "a program on its own knows only perf's common names and raw codes",
                          "see harness list; harness stat -e passes on any other");
  }
  if (harness_is_only_in_kernel(&code) && strpbrk(code.modifiers, "uh") != NULL &&
      strchr(code.modifiers, 'k') == NULL) {
    return harness_refuse(event, "it happens only in the kernel, so user code's count is always 0",
                          "leave out the modifier");
  }
  if (code.type == HARNESS_TYPE_CLOCK || harness_is_cpu_clock(&code)) event->unit = "ns";
  HarnessOrigin origin = HarnessFromClock;
  if (code.type != HARNESS_TYPE_CLOCK) {
    const HarnessAdded added = harness_join_groups(probe, &code, event);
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
  probe->kinds[probe->count] = (unsigned char)harness_kind_of(&code);
  probe->origins[probe->count++] = (unsigned char)origin;
  return HarnessCounted;
}

HARNESS_LOCAL void harness_unmap_pages(HarnessProbe* probe) {
  for (unsigned member = 0; member < probe->groups->members; ++member) {
    if (probe->pages[member] != NULL && probe->process == getpid()) {
      munmap((void*)(uintptr_t)probe->pages[member], (size_t)sysconf(_SC_PAGESIZE));
    }
    probe->pages[member] = NULL;
  }
  probe->width = 0;
}

HARNESS_LOCAL void harness_probe_start(HarnessProbe* probe) {
  if (probe->grouped == 0) return;
  const HarnessGroup* const first = probe->groups;
  probe->process = getpid();
  int in_user_space = harness_wants_user_read(probe);
  for (unsigned member = 0; member < first->members && in_user_space; ++member) {
    void* const page =
        mmap(NULL, (size_t)sysconf(_SC_PAGESIZE), PROT_READ, MAP_SHARED, first->files[member], 0);
    in_user_space = page != MAP_FAILED;
    if (in_user_space) probe->pages[member] = (HarnessPage*)page;
  }
  for (unsigned group = 0; group < harness_group_count(probe); ++group) {
    harness_start_group(&probe->groups[group]);
  }
#ifdef HARNESS_USER_READ
  for (unsigned member = 0; member < first->members && in_user_space; ++member) {
    HarnessPage* const page = probe->pages[member];
    in_user_space = harness_may_read(page) && page->index != 0;
  }
  if (in_user_space) probe->width = probe->pages[0]->pmc_width;
#endif
  if (probe->width == 0) harness_unmap_pages(probe);
  probe->note = harness_explain_choice(probe);
}

/* After a failure the group keeps its last values. */
HARNESS_INLINE void harness_update_group(HarnessProbe* probe, HarnessGroup* group) {
  if (probe->has_failed) return;
  const int saved = errno;
  if (!harness_read_group(group, &group->last)) {
    __atomic_store_n(&probe->has_failed, 1, __ATOMIC_RELAXED);
  }
  errno = saved;
}

/* It takes the same path on every core type, so one calibration of instructions serves them all. */
HARNESS_OUT_OF_LINE void harness_add_core_types(HarnessProbe* probe, uint64_t* values) {
  for (unsigned slot = 0; slot < probe->count; ++slot) values[slot] = 0;
  for (unsigned place = 0; place < harness_group_count(probe); ++place) {
    HarnessGroup* const group = &probe->groups[place];
    if (group->members != 0) harness_update_group(probe, group);
    for (unsigned member = 0; member < group->members; ++member) {
      values[group->slots[member]] += group->last.values[member];
    }
  }
}

HARNESS_INLINE void harness_read_members(HarnessProbe* probe, uint64_t* values) {
#ifdef HARNESS_USER_READ
  if (probe->width != 0) {
    unsigned member = 0;
    harness_fence_before();
    while (member < probe->grouped &&
           harness_read_page(probe->pages[member], &values[probe->groups->slots[member]])) {
      ++member;
    }
    harness_fence_after();
    if (member == probe->grouped) return;
    __atomic_store_n(&probe->has_fallen_back, 1, __ATOMIC_RELAXED);
  }
#endif
  if (!HARNESS_LIKELY(probe->types.count <= 1)) {
    harness_add_core_types(probe, values);
    return;
  }
  harness_update_group(probe, probe->groups);
  for (unsigned member = 0; member < probe->grouped; ++member) {
    values[probe->groups->slots[member]] = probe->groups->last.values[member];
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
  if (probe->grouped != 0) harness_read_members(probe, values);
  if (probe->grouped == probe->count) return;
  for (unsigned slot = 0; slot < probe->count; ++slot) {
    if (probe->origins[slot] == HarnessFromGroup) continue;
    values[slot] = harness_read_outside_group(probe->origins[slot]);
  }
}

#ifdef HARNESS_USER_READ
#define HARNESS_PROBE_READS_PAIRS

HARNESS_LOCAL int harness_probe_is_pair(const HarnessProbe* probe) {
  return probe->count == 2 && probe->grouped == 2 && probe->width == HARNESS_USUAL_WIDTH &&
         probe->pages[1]->pmc_width == probe->width;
}

HARNESS_INLINE int harness_probe_read_pair(HarnessProbe* probe, uint64_t* values) {
  return harness_read_two_pages(probe->pages, values);
}
#endif

HARNESS_LOCAL void harness_probe_take_turns(HarnessProbe* probe) { probe->is_multiplexed = 1; }

/* Each core type's group is enabled all the time, and runs for its share of it. */
HARNESS_INLINE void harness_probe_times(const HarnessProbe* probe, uint64_t* times) {
  times[0] = times[1] = 0;
  for (unsigned group = 0; probe->is_multiplexed && group < harness_group_count(probe); ++group) {
    if (times[0] == 0) times[0] = probe->groups[group].last.times[0];
    times[1] += probe->groups[group].last.times[1];
  }
}

HARNESS_LOCAL void harness_probe_close(HarnessProbe* probe) {
  harness_unmap_pages(probe);
  for (unsigned group = 0; group < harness_group_count(probe); ++group) {
    harness_close_group(&probe->groups[group]);
  }
}

HARNESS_LOCAL const char* harness_probe_name(const HarnessProbe* probe) {
#ifdef HARNESS_USER_READ
  if (probe->width != 0) {
    return __atomic_load_n(&probe->has_fallen_back, __ATOMIC_RELAXED) ? HARNESS_USER_READ "+read"
                                                                      : HARNESS_USER_READ;
  }
#endif
  return probe->grouped != 0 ? "read" : "clock";
}

#endif
