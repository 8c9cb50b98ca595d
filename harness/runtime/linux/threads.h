/* A thread's first region, its exit, and fork. */
#ifndef HARNESS_RUNTIME_LINUX_THREADS_H
#define HARNESS_RUNTIME_LINUX_THREADS_H

#include <sys/mman.h>

#include "names.h"
#include "process.h"

#if defined(__PIC__) && !defined(__PIE__)
#define HARNESS_TLS_MODEL "initial-exec"
#else
#define HARNESS_TLS_MODEL "local-exec"
#endif

/* This copy's own pointer to the state of the thread, which all copies share. */
static __thread HarnessThread* harness_current __attribute__((tls_model(HARNESS_TLS_MODEL))) =
    &harness_no_thread;

HARNESS_INLINE HarnessThread* harness_this_thread(void) { return harness_current; }

#define HARNESS_NAMES_OFFSET \
  (sizeof(HarnessMember) + (HARNESS_RESERVED_REGIONS + HARNESS_MAX_REGIONS) * sizeof(HarnessRegion))
#define HARNESS_MEMBER_SIZE (HARNESS_NAMES_OFFSET + sizeof(HarnessNames))

/* Only the first thread's refusals are the event's. Where a later one fails, its calls lack the
 * event, and that shows as a partial count. */
HARNESS_LOCAL void harness_open_probe(HarnessProcess* process, HarnessMember* member) {
  HarnessThread* const thread = &member->thread;
  memset(&thread->probe, 0, sizeof thread->probe);
  thread->count = 0;
  for (unsigned index = 0; index < process->list.count; ++index) {
    HarnessEvent copy = process->list.events[index];
    HarnessEvent* const event = process->has_opened ? &copy : &process->list.events[index];
    if (event->reason != NULL) continue;
    if (thread->count == HARNESS_MAX_EVENTS) {
      harness_no_room(event);
    } else if (harness_probe_add(&thread->probe, event) == HarnessCounted) {
      member->events[thread->count++] = index;
    }
  }
  harness_probe_start(&thread->probe);
  thread->pair_limit = 0;
  thread->next_checkpoint = UINT64_MAX; /* none is due during calibration */
  thread->cpu_time.own = thread->cpu_time.others = 0;
  member->clock = harness_clock_of_this_thread();
  harness_set_up_regions(thread, harness_offset_of(HARNESS_RESERVED_REGIONS));
}

/* Threads that read the same events in the same way share the first one's calibration. */
HARNESS_LOCAL void harness_find_costs(HarnessProcess* process, HarnessMember* member) {
  HarnessThread* const thread = &member->thread;
  const HarnessThread* const first = &process->first.thread;
  if (process->has_opened && thread->count == first->count &&
      harness_probe_name(&thread->probe) == harness_probe_name(&first->probe)) {
    memcpy(thread->costs, first->costs, sizeof thread->costs);
    return;
  }
  memset(thread->costs, 0, sizeof thread->costs);
  harness_calibrate(thread);
  if (!process->has_opened) process->first = *member;
  process->has_opened = 1;
}

HARNESS_LOCAL void harness_link(HarnessProcess* process, HarnessMember* member) {
  member->next = process->members;
  member->link = &process->members;
  if (member->next != NULL) member->next->link = &member->next;
  process->members = member;
}

HARNESS_LOCAL HarnessThread* harness_join(void) {
  HarnessProcess* const process = &harness_process;
  HarnessMember* member = (HarnessMember*)pthread_getspecific(process->key);
  if (member != NULL) return &member->thread;
  if (harness_holds(&process->lock)) return NULL;

  harness_acquire(&process->lock);
  /* Linux ignores MAP_DENYWRITE. It tells `harness memory` that this is not the program's own. */
  void* const memory = mmap(NULL, HARNESS_MEMBER_SIZE, PROT_READ | PROT_WRITE,
                            MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_DENYWRITE, -1, 0);
  if (memory != MAP_FAILED) {
    member = (HarnessMember*)memory;
    member->thread.top = &member->thread.root;
    member->thread.limit = harness_offset_of(0);
    member->thread.names = (HarnessNames*)((uintptr_t)memory + HARNESS_NAMES_OFFSET);
    harness_current = &member->thread;
    pthread_setspecific(process->key, member);
    harness_link(process, member);
    harness_open_probe(process, member);
    harness_find_costs(process, member);
  } else {
    ++process->lost_threads;
  }
  harness_release(&process->lock);
  return member != NULL ? &member->thread : NULL;
}

HARNESS_LOCAL void harness_free_exited(HarnessProcess* process) {
  for (HarnessMember** link = &process->exiting; *link != NULL;) {
    HarnessMember* const member = *link;
    if (syscall(SYS_tgkill, (long)getpid(), (long)member->id, 0L) == 0 || errno != ESRCH) {
      link = &member->next;
    } else {
      *link = member->next;
      munmap(member, HARNESS_MEMBER_SIZE);
    }
  }
}

/* The destructor of the thread's key. Other keys' destructors may have regions, so it lets them go
 * first. One that comes later still finds this memory, to which every copy of the runtime points.
 */
HARNESS_LOCAL void harness_leave(void* data) {
  HarnessProcess* const process = &harness_process;
  HarnessMember* const member = (HarnessMember*)data;
  if (++member->exit_rounds < 3) {
    pthread_setspecific(process->key, member);
    return;
  }
  harness_acquire(&process->lock);
  if (member->link != NULL) { /* else it has been reported */
    harness_merge(process, member);
    *member->link = member->next;
    if (member->next != NULL) member->next->link = member->link;
  }
  harness_probe_close(&member->thread.probe);
  memset(&member->thread.probe, 0, sizeof member->thread.probe);
  member->thread.count = member->thread.pair_limit = 0;
  harness_free_exited(process);
  member->id = (pid_t)syscall(SYS_gettid);
  member->next = process->exiting;
  process->exiting = member;
  harness_release(&process->lock);
}

HARNESS_LOCAL void harness_before_fork(void) { harness_acquire(&harness_process.lock); }

HARNESS_LOCAL void harness_after_fork(void) {
  harness_process.has_forked = 1;
  harness_release(&harness_process.lock);
}

/* The process's id, after some digits of the time in a forked child: ids are used again. Under an
 * engine, writing a number that varies would make the program's own count vary. */
HARNESS_LOCAL void harness_identify(HarnessProcess* process) {
  process->first_clock = harness_clock_of_this_thread();
  if (process->runner.engine != HarnessNoEngine) return;
  const uint64_t time =
      process->forks != 0 ? harness_nanoseconds(CLOCK_REALTIME) % 1000000000U + 1 : 0;
  process->stream = time * 10000000U + (uint64_t)getpid();
}

/* The child starts with no figures, and with counters of its own. */
HARNESS_LOCAL void harness_start_child(void) {
  HarnessProcess* const process = &harness_process;
  ++process->forks;
  harness_identify(process);
  process->has_announced = 0;
  process->dropped = process->lost_threads = 0;
  for (uint32_t index = 0; index < process->entry_count; ++index) {
    memset(&process->entries[index].summary, 0, sizeof(HarnessSummary));
    memset(process->entries[index].figures, 0, process->list.count * sizeof(HarnessFigures));
  }
  for (HarnessMember* other = process->members; other != NULL; other = other->next) {
    harness_probe_close(&other->thread.probe);
  }
  process->members = NULL;

  HarnessMember* const member = (HarnessMember*)pthread_getspecific(process->key);
  if (member != NULL) {
    HarnessThread* const thread = &member->thread;
    for (uint32_t offset = harness_offset_of(0); offset < thread->limit;
         offset += (uint32_t)sizeof(HarnessRegion)) {
      HarnessRegion* const region = harness_region_at(thread, offset);
      harness_clear_region(region);
      if (region->parent == NULL) continue;
      region->inherited += region->depth + 1;
      region->parent = NULL;
      region->inside = region->depth = 0;
      region->reentries = 0;
      memset(region->debt, 0, sizeof region->debt);
    }
    thread->top = &thread->root;
    thread->dropped = 0;
    harness_link(process, member);
    harness_open_probe(process, member);
    harness_find_costs(process, member);
    /* Its first begin must come to a checkpoint, to announce the child's report. */
    thread->pair_limit = 0;
    thread->next_checkpoint = 0;
    thread->wants_checkpoints = 1;
  }
  harness_release(&process->lock);
}

#endif
