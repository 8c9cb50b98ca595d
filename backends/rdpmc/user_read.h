/* Reading a counter from user space on x86-64. */
#ifndef HARNESS_RDPMC_USER_READ_H
#define HARNESS_RDPMC_USER_READ_H

#include <stdint.h>

#include "../../harness/core/compiler.h"

#define HARNESS_USER_READ "rdpmc"
#define HARNESS_USER_READ_CONFIG1 0U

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

#endif
