/* Holding interrupts off while the runtime works. A core that is not ARM defines both macros in its
 * probe's header. */
#ifndef HARNESS_RUNTIME_BARE_INTERRUPTS_H
#define HARNESS_RUNTIME_BARE_INTERRUPTS_H

#include "../../core/environment.h"

/* `key` is a uintptr_t. */
#if defined(HARNESS_LOCK)
#elif defined(__aarch64__)
#define HARNESS_LOCK(key) \
  __asm__ __volatile__("mrs %0, daif\nmsr daifset, #3" : "=r"(key) : : "memory")
#define HARNESS_UNLOCK(key) __asm__ __volatile__("msr daif, %0" : : "r"(key) : "memory")
#elif HARNESS_ON_CORTEX_M
#define HARNESS_LOCK(key) __asm__ __volatile__("mrs %0, primask\ncpsid i" : "=r"(key) : : "memory")
#define HARNESS_UNLOCK(key) __asm__ __volatile__("msr primask, %0" : : "r"(key) : "memory")
#elif defined(__arm__)
#define HARNESS_LOCK(key) __asm__ __volatile__("mrs %0, cpsr\ncpsid if" : "=r"(key) : : "memory")
#define HARNESS_UNLOCK(key) __asm__ __volatile__("msr cpsr_c, %0" : : "r"(key) : "memory")
#else
#error "define HARNESS_LOCK(key) and HARNESS_UNLOCK(key) for this core"
#endif

#endif
