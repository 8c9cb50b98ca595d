/* What the runtime of calls keeps of a Linux process, and each thread's slot and clock. */
#ifndef HARNESS_RUNTIME_CALLS_THREADS_H
#define HARNESS_RUNTIME_CALLS_THREADS_H

#include "../../core/call_events.h"
#include "output.h"

/* Calls are only counted until it runs. Once it has finished, it has sent its report at exit. */
enum { HarnessBooted = 1, HarnessRunning, HarnessFinished, HarnessStopped };

/* What the end of a report says: that more may follow, or nothing, or an exit status above this. */
enum { HarnessMayGoOn, HarnessIsSandboxed, HarnessHasEnded, HarnessHasExited };

/* A thread is known by its thread pointer. A later thread that gets the same one goes on here. */
typedef struct HarnessSlot {
  uintptr_t pointer;
  HarnessCalls* calls;
  uint32_t number;
  int32_t counter; /* the descriptor of its event, or minus an error's number */
  long task;       /* whose event that is */
} HarnessSlot;

static struct {
  int phase;
  int exit_state;
  int has_late_calls; /* since it finished */
  HarnessSlot* finisher;
  uint32_t finished_depth;
  unsigned is_forked;
  int has_counter;
  long reporter;                 /* the thread that is sending a report, or 0 */
  volatile int* is_same_process; /* in a page that the kernel clears in a forked child */
  uint32_t threads;
  long process;
  uint64_t run;
  uint64_t first_ticks;
  uint64_t first_nanoseconds;
  void (*finish_loader)(void);
  HarnessSlot slots[HARNESS_CALLS_THREADS];
  HarnessCallsOutput output;
  char path[HarnessLongestPath];
  /* Of code that runs before the start, threads with no slot, and handlers that interrupt a probe.
   */
  uint64_t only_counted[HARNESS_CALLS_FUNCTIONS + HarnessCallsTrials];
} harness_calls;

#ifdef HARNESS_CALLS_EVENT_TYPE
/* The descriptor is moved out of the way of those that the program will open. */
HARNESS_LOCAL void harness_open_counter(HarnessSlot* slot) {
  enum {
    HarnessPinnedInUserCode = 0x64,
    HarnessCopyClosedOnExec = 1030,
    HarnessHighDescriptor = 512
  };
  const long task = harness_call(__NR_gettid, 0, 0, 0);
  if (slot->task == task) return;
  if (slot->task != 0 && slot->counter >= 0) harness_call(__NR_close, slot->counter, 0, 0);
  slot->task = task;
  uint64_t attributes[8];
  harness_zero(attributes, sizeof attributes);
  attributes[0] = HARNESS_CALLS_EVENT_TYPE | (uint64_t)sizeof attributes << 32;
  attributes[1] = HARNESS_CALLS_EVENT_CONFIG;
  attributes[5] = HarnessPinnedInUserCode;
  const long opened = harness_system(__NR_perf_event_open, (long)attributes, 0, -1, -1, 0, 0);
  slot->counter = (int32_t)(opened < 0 ? opened
                                       : harness_call(__NR_fcntl, opened, HarnessCopyClosedOnExec,
                                                      HarnessHighDescriptor));
  if (opened >= 0) harness_call(__NR_close, opened, 0, 0);
}
#endif

HARNESS_INLINE uint64_t harness_read_clock(__attribute__((unused)) HarnessSlot* slot) {
#if defined(HARNESS_CALLS_EVENT_TYPE)
  uint64_t count = 0;
  if (slot->counter >= 0 &&
      harness_call(__NR_read, slot->counter, (long)&count, sizeof count) != sizeof count)
    slot->counter = -1;
  return count;
#elif !defined(HARNESS_CALLS_CLOCK)
  return 0;
#elif defined(__arm__)
  return harness_calls.has_counter ? harness_counter() : harness_nanoseconds(1);
#else
  return harness_counter();
#endif
}

/* A second read of the clock keeps the runtime's work out of the next slice, but is over a quarter
 * of a probe's cost. An entry or exit along a known edge takes a steady time, which calibration
 * removes, so it goes without. A new function, a new edge or a timeline may touch a new page, and a
 * count must not vary at all. */
#ifdef HARNESS_CALLS_EVENT_TYPE
enum { HarnessReadsOnce = 0 };
#else
enum { HarnessReadsOnce = HARNESS_CALLS_SPANS == 0 };
#endif

/* Null if there is no room. Untouched pages take no memory. */
HARNESS_OUT_OF_LINE void* harness_map(size_t size) {
  /* MAP_PRIVATE, MAP_ANONYMOUS and MAP_NORESERVE; and MAP_DENYWRITE, for `harness memory`. */
  enum { HarnessReadWrite = 3, HarnessMapFlags = 0x4822 };
#ifdef __NR_mmap2
  const long map = __NR_mmap2;
#else
  const long map = __NR_mmap;
#endif
  const long memory = harness_system(map, 0, (long)size, HarnessReadWrite, HarnessMapFlags, -1, 0);
  return memory < 0 && memory > -4096 ? NULL : (void*)memory;
}

/* Null if every slot is another thread's, or if there is no memory for this one. */
HARNESS_INLINE HarnessSlot* harness_own_slot(void) {
  const uintptr_t pointer = harness_thread_pointer();
  const uint32_t first = (uint32_t)(pointer >> 12) * 0x9e3779b1U >> 16;
  for (uint32_t step = 0; step < HARNESS_CALLS_THREADS; ++step) {
    const uint32_t place = (first + step) % HARNESS_CALLS_THREADS;
    HarnessSlot* const slot = &harness_calls.slots[place];
    uintptr_t owner = __atomic_load_n(&slot->pointer, __ATOMIC_RELAXED);
    if (HARNESS_LIKELY(owner == pointer)) return slot->calls != NULL ? slot : NULL;
    if (owner != 0 || !__atomic_compare_exchange_n(&slot->pointer, &owner, pointer, 0,
                                                   __ATOMIC_RELAXED, __ATOMIC_RELAXED))
      continue;
    slot->number = __atomic_add_fetch(&harness_calls.threads, 1, __ATOMIC_RELAXED);
    __atomic_store_n(&slot->calls, (HarnessCalls*)harness_map(sizeof(HarnessCalls)),
                     __ATOMIC_RELEASE);
    return slot->calls != NULL ? slot : NULL;
  }
  return NULL;
}

#endif
