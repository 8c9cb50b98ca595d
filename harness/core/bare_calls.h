/* How the macros call the runtime for bare metal.
 *
 * The cost of a call is calibrated once, so it must be the same at every site. Where a core can
 * count instructions, the arguments are therefore loaded by instructions that are spelt out. */
#ifndef HARNESS_CORE_BARE_CALLS_H
#define HARNESS_CORE_BARE_CALLS_H

#include "abi.h"
#include "items.h"
#include "marker.h"

#if HARNESS_HAS_BARE_RUNTIME

struct HarnessTask;

/* One use of a macro. `region` and `leaf` each point to themselves until the name is looked up. */
typedef struct HarnessBareSite {
  void* region;
#ifdef __aarch64__
  void* leaf; /* see fast_path.h */
#endif
  const char* name;
} HarnessBareSite;

#ifdef __cplusplus
extern "C" {
#endif

/* Weak, so that firmware links without the runtime: the ARM ABIs have the linker turn a call to an
 * undefined weak symbol into a no-op. */
#define HARNESS_VISIT HARNESS_NOTHROW __attribute__((weak)) void
HARNESS_VISIT harness_visit_begin(HarnessBareSite* site);
HARNESS_VISIT harness_visit_end(HarnessBareSite* site);
HARNESS_VISIT harness_visit_items(HarnessBareSite* site, uintptr_t low, uintptr_t high);
HARNESS_VISIT harness_visit_tick(void);
HARNESS_VISIT harness_visit_switch(struct HarnessTask* next);

#ifdef __cplusplus
}
#endif

#if defined(__aarch64__)
#define HARNESS_ARGUMENT(type, name, number) register type name __asm__("x" #number)
#define HARNESS_LOAD_ADDRESS(name, site) \
  __asm__ __volatile__("adrp %0, %1\nadd %0, %0, :lo12:%1" : "=r"(name) : "S"(&(site)))
/* Clang would move a Cortex-M's load across the marker before it. */
#elif defined(__arm__) && !defined(__PIC__) && \
    (!HARNESS_ON_CORTEX_M || (defined(__clang__) && __ARM_ARCH_ISA_THUMB == 2))
#define HARNESS_ARGUMENT(type, name, number) register type name __asm__("r" #number)
#define HARNESS_LOAD_ADDRESS(name, site) \
  __asm__ __volatile__("movw %0, #:lower16:%c1\nmovt %0, #:upper16:%c1" : "=r"(name) : "i"(&(site)))
#endif

#ifdef HARNESS_LOAD_ADDRESS
/* As many instructions as an address takes. */
#define HARNESS_LOAD_COPY(name, value) \
  __asm__ __volatile__("mov %0, %1\nmov %0, %0" : "=r"(name) : "r"(value))
#else
#define HARNESS_ARGUMENT(type, name, number) type name
#define HARNESS_LOAD_ADDRESS(name, site) ((name) = &(site))
#define HARNESS_LOAD_COPY(name, value) ((name) = (value))
#endif

#define HARNESS_CALL_WITH_SITE(function, site)            \
  __extension__({                                         \
    HARNESS_ARGUMENT(HarnessBareSite*, harness_first, 0); \
    HARNESS_LOAD_ADDRESS(harness_first, site);            \
    function(harness_first);                              \
  })
#define HARNESS_CALL_WITH_COPY(function, type, pointer)                                 \
  __extension__({                                                                       \
    HARNESS_ARGUMENT(type*, harness_first, 0); /* NOLINT(bugprone-macro-parentheses) */ \
    HARNESS_LOAD_COPY(harness_first, pointer);                                          \
    function(harness_first);                                                            \
  })
#define HARNESS_CALL_WITH_ITEMS(site, low, high)          \
  __extension__({                                         \
    HARNESS_ARGUMENT(HarnessBareSite*, harness_first, 0); \
    HARNESS_LOAD_ADDRESS(harness_first, site);            \
    harness_visit_items(harness_first, low, high);        \
  })

#ifdef __aarch64__
#define HARNESS_SITE_WITH(site, text) \
  static HarnessBareSite site __attribute__((unused)) = {&(site), &(site).leaf, text}
#else
#define HARNESS_SITE_WITH(site, text) \
  static HarnessBareSite site __attribute__((unused)) = {&(site), text}
#endif

#define HARNESS_SITE_TYPE HarnessBareSite
#define HARNESS_CALL_BEGIN(site) HARNESS_CALL_WITH_SITE(harness_visit_begin, site)
#define HARNESS_CALL_END(site) HARNESS_CALL_WITH_SITE(harness_visit_end, site)

/* What a site loads in its own way comes before the marker, where a probe and an exact engine agree
 * that it is the program's work: the count of items, and the pointer that ends a scope in C. */
#define HARNESS_CALL_ITEMS(site, items)                                       \
  HARNESS_ARGUMENT(uintptr_t, harness_low, 1) = HARNESS_WORD(items);          \
  HARNESS_ARGUMENT(uintptr_t, harness_high, 2) = HARNESS_WORD((items) >> 32); \
  __asm__ __volatile__("" : "+r"(harness_low), "+r"(harness_high));           \
  HARNESS_MARK(HARNESS_MARKER_PAUSE, "");                                     \
  HARNESS_CALL_WITH_ITEMS(site, harness_low, harness_high)

#define HARNESS_BEFORE_SCOPE(site) \
  HarnessBareSite* site##_address; \
  HARNESS_LOAD_ADDRESS(site##_address, site)
#define HARNESS_SCOPE_ADDRESS(site) site##_address
#define HARNESS_END_SCOPE(address)                                     \
  HARNESS_MARK(HARNESS_MARKER_END, "");                                \
  HARNESS_CALL_WITH_COPY(harness_visit_end, HarnessBareSite, address); \
  HARNESS_MARK(HARNESS_MARKER_RESUME, "")

#endif

#endif
