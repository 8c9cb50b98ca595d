/* Reading a perf event without a system call, by the protocol of linux/perf_event.h. */
#ifndef HARNESS_BACKENDS_PROBES_PERF_EVENT_PAGE_H
#define HARNESS_BACKENDS_PROBES_PERF_EVENT_PAGE_H

#include <linux/perf_event.h>

#include "../../../harness/core/arithmetic.h"

#if defined(__x86_64__)
#include "../rdpmc/user_read.h"
#elif defined(__aarch64__)
#include "../armv8/user_read.h"
#endif

typedef const volatile struct perf_event_mmap_page HarnessPage;

#ifdef HARNESS_USER_READ

/* Bit 2 of `capabilities`. */
HARNESS_INLINE int harness_may_read(HarnessPage* page) { return (page->capabilities & 4) != 0; }

/* Returns 0 if the event is on no counter that we may read. */
HARNESS_INLINE int harness_read_page(HarnessPage* page, uint64_t* value) {
  uint32_t sequence = 0;
  do {
    sequence = page->lock;
    const uint32_t index = page->index;
    const uint64_t offset = (uint64_t)page->offset;
    const unsigned width = page->pmc_width;
    if (index == 0 || !harness_may_read(page)) return 0;
    *value = offset + harness_sign_extend(harness_read_counter(index), width);
  } while (page->lock != sequence);
  return 1;
}

/* One attempt at two pages whose counters have the usual width; returns 0 if it must be made again
 * the long way. The kernel sets `index` to 0 whenever it withdraws the capability. Sequence numbers
 * only grow, so one sum stands for both. Barriers order the loads in place of volatile, which would
 * keep the compiler from merging them into other instructions. */
HARNESS_INLINE int harness_read_two_pages(HarnessPage* const* pages, uint64_t* values) {
  typedef const struct perf_event_mmap_page Plain;
  Plain* const first = (Plain*)(uintptr_t)pages[0];
  Plain* const second = (Plain*)(uintptr_t)pages[1];
  HarnessHead heads[2];
  uint32_t sequences = harness_read_head(first, &heads[0]) + harness_read_head(second, &heads[1]);
  __asm__ __volatile__("" : "+r"(sequences) : : "memory");
  harness_fence_before();
  uint64_t count = 0;
  if (!HARNESS_LIKELY(harness_read_usual_counter(heads[0], &count))) return 0;
  values[0] = (uint64_t)first->offset + count;
  if (!HARNESS_LIKELY(harness_read_usual_counter(heads[1], &count))) return 0;
  values[1] = (uint64_t)second->offset + count;
  harness_fence_after();
  return sequences - first->lock == second->lock;
}

#endif

#endif
