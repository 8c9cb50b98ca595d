/* Reading a counter from user space on x86-64. */
#ifndef HARNESS_BACKENDS_PROBES_RDPMC_USER_READ_H
#define HARNESS_BACKENDS_PROBES_RDPMC_USER_READ_H

#include <linux/perf_event.h>
#include <stdint.h>

#include "../../../harness/core/arithmetic.h"

#define HARNESS_USER_READ "rdpmc"
#define HARNESS_USER_READ_CONFIG1 0U
#define HARNESS_USUAL_WIDTH 48U /* of a counter; some older cores have 40 bits */

/* rdpmc does not wait for earlier instructions, nor later ones for it. cpuid would do that for
 * certain, but it exits a virtual machine. */
HARNESS_INLINE void harness_fence_before(void) { __asm__ __volatile__("lfence" : : : "memory"); }
HARNESS_INLINE void harness_fence_after(void) { __asm__ __volatile__("lfence" : : : "memory"); }

/* `index` is as the perf page gives it: the counter's number plus 1. */
HARNESS_INLINE uint64_t harness_read_counter(uint32_t index) {
  uint64_t low;
  uint64_t high;
  __asm__ __volatile__("rdpmc" : "=a"(low), "=d"(high) : "c"(index - 1) : "memory");
  return high << 32 | low;
}

/* What leads to a page's counter. The index is loaded late, straight into rdpmc's register. */
typedef const uint32_t* HarnessHead;

/* Returns the page's sequence number, which is read no later than its index. */
HARNESS_INLINE uint32_t harness_read_head(const struct perf_event_mmap_page* page,
                                          HarnessHead* head) {
  *head = &page->index;
  return page->lock;
}

/* Gives a counter of the usual width, sign-extended; returns 0, and reads nothing, for index 0. */
HARNESS_INLINE int harness_read_usual_counter(HarnessHead head, uint64_t* count) {
  uint32_t index = *head;
  int is_absent;
  __asm__("sub{l $1, %0| %0, 1}" : "+r"(index), "=@ccb"(is_absent));
  if (!HARNESS_LIKELY(!is_absent)) return 0;
  uint64_t low;
  uint64_t high;
  __asm__ __volatile__("rdpmc" : "=a"(low), "=d"(high) : "c"(index) : "memory");
  *count = (harness_sign_extend(high, HARNESS_USUAL_WIDTH - 32) << 32) + low;
  return 1;
}

#endif
