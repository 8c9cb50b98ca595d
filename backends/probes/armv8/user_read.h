/* Reading a PMUv3 counter from EL0 under Linux. */
#ifndef HARNESS_BACKENDS_PROBES_ARMV8_USER_READ_H
#define HARNESS_BACKENDS_PROBES_ARMV8_USER_READ_H

#include <linux/perf_event.h>
#include <stdint.h>

#include "../../../harness/core/arithmetic.h"

#define HARNESS_USER_READ "mrs"
#define HARNESS_USER_READ_CONFIG1 2U /* asks the kernel for access */
#define HARNESS_USUAL_WIDTH 32U      /* of a counter, unless a long one is asked for */

HARNESS_INLINE void harness_fence_before(void) { __asm__ __volatile__("isb" : : : "memory"); }
HARNESS_INLINE void harness_fence_after(void) { __asm__ __volatile__("" : : : "memory"); }

#ifdef __ARM_FEATURE_BTI_DEFAULT
#define HARNESS_ENTRY_START "hint 36\n" /* BTI J */
#define HARNESS_ENTRY_SHIFT "4"
#else
#define HARNESS_ENTRY_START ""
#define HARNESS_ENTRY_SHIFT "3"
#endif

/* clang-format off */
#define HARNESS_COUNTER_ENTRY(instruction) \
  ".p2align " HARNESS_ENTRY_SHIFT "\n" HARNESS_ENTRY_START instruction "\nb 2f\n"

/* `index` is as the perf page gives it: 1 to 31 for PMEVCNTRn, 32 for PMCCNTR, 33 for PMICNTR.
 * Each register needs an instruction of its own, and a table reaches them all at the same cost.
 * Selecting one with PMSELR would not do: the kernel does not save that across a switch. */
HARNESS_INLINE uint64_t harness_read_counter(uint32_t index) {
  uint64_t value;
  __asm__ __volatile__(
      "adr %0, 1f - (1 << " HARNESS_ENTRY_SHIFT ")\n"
      "add %0, %0, %w1, uxtw " HARNESS_ENTRY_SHIFT "\n"
      "br %0\n"
      ".p2align " HARNESS_ENTRY_SHIFT "\n"
      "1:\n"
      ".irp n, 0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,26,27,28,29,30\n"
      HARNESS_COUNTER_ENTRY("mrs %0, pmevcntr\\n\\()_el0")
      ".endr\n"
      HARNESS_COUNTER_ENTRY("mrs %0, pmccntr_el0")
      HARNESS_COUNTER_ENTRY("mrs %0, s3_3_c9_c4_0")
      "2:\n"
      : "=&r"(value) : "r"(index) : "memory");
  return value;
}
/* clang-format on */

/* What leads to a page's counter: its index. */
typedef uint32_t HarnessHead;

/* Returns the page's sequence number, which is read no later than its index. */
HARNESS_INLINE uint32_t harness_read_head(const struct perf_event_mmap_page* page,
                                          HarnessHead* head) {
  uint32_t sequence;
  __asm__ __volatile__("ldp %w0, %w1, [%2, %3]"
                       : "=r"(sequence), "=r"(*head)
                       : "r"(page), "i"(__builtin_offsetof(struct perf_event_mmap_page, lock))
                       : "memory");
  return sequence;
}

/* Gives a counter of the usual width, sign-extended; returns 0, and reads nothing, for index 0. */
HARNESS_INLINE int harness_read_usual_counter(HarnessHead index, uint64_t* count) {
  if (!HARNESS_LIKELY(index != 0)) return 0;
  *count = harness_sign_extend(harness_read_counter(index), HARNESS_USUAL_WIDTH);
  return 1;
}

#endif
