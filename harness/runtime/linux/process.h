/* The state that all threads share, and all copies of the runtime in one process. */
#ifndef HARNESS_RUNTIME_LINUX_PROCESS_H
#define HARNESS_RUNTIME_LINUX_PROCESS_H

#include <sys/types.h>

#include "event_list.h"
#include "lock.h"
#include "offload.h"
#include "runner.h"
#include "sizes.h"
#include "summary.h"

/* Changes whenever a struct that copies of the runtime share does. */
#define HARNESS_STATE_VERSION 3

typedef struct HarnessMember {
  struct HarnessMember* next;
  struct HarnessMember** link;         /* what points to this one */
  unsigned events[HARNESS_MAX_EVENTS]; /* for each slot, its place in the list of events */
  unsigned exit_rounds;
  clockid_t clock;      /* of the thread's CPU time */
  pid_t id;             /* of the thread, once it is exiting */
  HarnessThread thread; /* last: its regions follow */
} HarnessMember;

typedef struct HarnessEntry {
  char* name;
  HarnessSummary summary;
  HarnessFigures* figures; /* one for each event of the list */
} HarnessEntry;

typedef struct HarnessProcess {
  uint64_t layout;
  /* The work of the copy that came first, which stays loaded. */
  HarnessThread* (*join)(void);
  uint32_t (*index_of)(const char* name);
  pthread_key_t key;
  HarnessRunner runner;
  const char* output; /* from HARNESS_OUTPUT; null if that is unset */
  uint64_t run;       /* shared with forked children, and different for every start */

  unsigned forks; /* that lie between the start of the program and this process */
  uint64_t stream;
  clockid_t first_clock; /* of the first thread's CPU time */
  int outlives_exit;     /* the first copy's code is sure to be there when exit() calls it */

  HarnessLock lock; /* guards the rest */
  HarnessEventList list;
  int has_announced;
  int has_forked;
  int has_opened; /* the list says what the first thread could count */
  HarnessMember* members;
  HarnessMember* exiting; /* merged, and to be freed once their threads are gone */
  HarnessMember first;    /* as the first thread was once calibrated */
  const char* probe_name;
  uint64_t dropped;
  char* dropped_name;
  uint64_t lost_threads;
  uint32_t entry_count;
  HarnessEntry entries[HARNESS_MAX_REGIONS];
} HarnessProcess;

#define HARNESS_LAYOUT                                                             \
  ((uint64_t)HARNESS_STATE_VERSION << 56 ^ (uint64_t)sizeof(HarnessThread) << 32 ^ \
   sizeof(HarnessProcess))

/* Used only in the copy that came first. */
static HarnessProcess harness_process;

/* Its entries, in chains by the hash of their names. A link is an index plus 1, or 0 at the end. */
#define HARNESS_NAME_CHAINS (HARNESS_MAX_REGIONS / 4 + 1)
static struct {
  uint32_t first[HARNESS_NAME_CHAINS];
  uint32_t next[HARNESS_MAX_REGIONS];
} harness_name_chains;

HARNESS_LOCAL uint32_t harness_hash(const char* bytes, size_t size) {
  uint64_t hash = 0;
  for (size_t next = 0; next < size; ++next)
    hash = (hash * 131 + (unsigned char)bytes[next]) & UINT32_MAX;
  return (uint32_t)hash;
}

/* The link that leads to the entry of that name, or else the last of its chain. */
HARNESS_LOCAL uint32_t* harness_link_to_name(const HarnessProcess* process, const char* name) {
  uint32_t* link =
      &harness_name_chains.first[harness_hash(name, strlen(name)) % HARNESS_NAME_CHAINS];
  while (*link != 0 && strcmp(process->entries[*link - 1].name, name) != 0) {
    link = &harness_name_chains.next[*link - 1];
  }
  return link;
}

HARNESS_LOCAL uint32_t harness_enter_name(HarnessProcess* process, const char* name) {
  uint32_t* const link = harness_link_to_name(process, name);
  if (*link != 0) return *link - 1 + HARNESS_RESERVED_REGIONS;
  /* The name is copied, since the library that it lies in may be unloaded. */
  char* const copy = strdup(name);
  HarnessFigures* const figures =
      (HarnessFigures*)calloc(process->list.count + 1, sizeof(HarnessFigures));
  if (process->entry_count < HARNESS_MAX_REGIONS && copy != NULL && figures != NULL) {
    process->entries[process->entry_count].name = copy;
    process->entries[process->entry_count].figures = figures;
    *link = process->entry_count + 1;
    return process->entry_count++ + HARNESS_RESERVED_REGIONS;
  }
  free(figures);
  if (process->dropped_name == NULL) {
    process->dropped_name = copy;
  } else {
    free(copy);
  }
  return HARNESS_NO_ROOM_FOR_REGION;
}

HARNESS_LOCAL uint32_t harness_shared_index_of(const char* name) {
  if (harness_holds(&harness_process.lock)) return HARNESS_UNKNOWN_REGION;
  harness_acquire(&harness_process.lock);
  const uint32_t index = harness_enter_name(&harness_process, name);
  harness_release(&harness_process.lock);
  return index;
}

/* Adds a thread's regions to the entries. The lock is held. */
HARNESS_LOCAL HARNESS_READS_LIVE_THREAD void harness_merge(HarnessProcess* process,
                                                           HarnessMember* member) {
  HarnessThread* const thread = &member->thread;
  for (unsigned slot = 0; slot < thread->count; ++slot) {
    harness_probe_check(&thread->probe, slot, &process->list.events[member->events[slot]]);
  }
  const char* const name = harness_probe_name(&thread->probe);
  if (process->probe_name == NULL || strlen(name) > strlen(process->probe_name)) {
    process->probe_name = name; /* a probe that has had to fall back says so in a longer name */
  }
  process->dropped += thread->dropped;
  HarnessCpuTime now = {0, 0};
  if (thread->count != 0) {
    const uint64_t all = harness_process_time();
    now.own = harness_nanoseconds(member->clock);
    now.others = harness_net(all, now.own);
  }
  for (uint32_t index = 0; index < process->entry_count; ++index) {
    const uint32_t offset = harness_offset_of(index + HARNESS_RESERVED_REGIONS);
    if (offset >= thread->limit) break;
    const HarnessRegion* const region = harness_region_at(thread, offset);
    HarnessEntry* const entry = &process->entries[index];
    harness_add_calls(&entry->summary, region);
    harness_add_cpu_time(&entry->summary, region, now, thread->pair_limit != 0);
    if (region->calls != 0 && member->clock == process->first_clock) {
      entry->summary.has_first_thread = 1;
    }
    for (unsigned slot = 0; slot < thread->count; ++slot) {
      harness_add_figures(&entry->figures[member->events[slot]], region, slot,
                          thread->costs[HarnessCostEmpty][slot]);
    }
  }
}

/* Whether a region's figures for an event miss some of its calls, or parts of them. */
HARNESS_LOCAL int harness_is_partial(const HarnessProcess* process, const HarnessEntry* entry,
                                     unsigned event) {
  const char* const name = process->list.events[event].name;
  const int is_elapsed = strcmp(name, "time") == 0 || strcmp(name, "duration_time") == 0;
  return process->list.events[event].is_partial ||
         entry->figures[event].calls < entry->summary.outermost ||
         entry->summary.strays + entry->summary.unclosed != 0 ||
         (entry->summary.was_offloaded && !is_elapsed);
}

HARNESS_LOCAL int harness_has_figures(const HarnessProcess* process, const HarnessEntry* entry,
                                      unsigned event) {
  return process->list.events[event].reason == NULL && entry->figures[event].calls != 0;
}

HARNESS_LOCAL int harness_was_used(const HarnessEntry* entry) {
  return entry->summary.calls + entry->summary.strays + entry->summary.unclosed != 0;
}

#endif
