/* Regions for C99 and C++: what a stretch of code costs, with harness's own cost taken out.
 *
 *   HARNESS_BEGIN("sum"); ... HARNESS_END("sum");
 *   { HARNESS_REGION("sum"); ... }
 *
 * A name is a string literal. Compile harness.c with the program. See docs/regions.md. */
#ifndef HARNESS_HARNESS_H
#define HARNESS_HARNESS_H

#include "core/abi.h"
#include "core/marker.h"

/* The optimiser must assume that `value`, a scalar, is used. */
#define HARNESS_KEEP(value) __asm__ __volatile__("" : : "r,m"(value) : "memory")

/* The optimiser must assume that all memory is read and written. */
#define HARNESS_CLOBBER() __asm__ __volatile__("" : : : "memory")

#ifdef HARNESS_DISABLE

#define HARNESS_BEGIN(name) ((void)sizeof("" name))
#define HARNESS_BEGIN_ITEMS(name, items) ((void)sizeof("" name), (void)sizeof(items))
#define HARNESS_END(name) HARNESS_BEGIN(name)
#define HARNESS_REGION(name) HARNESS_BEGIN(name)
#define HARNESS_REGION_ITEMS(name, items) HARNESS_BEGIN_ITEMS(name, items)

#else

#define HARNESS_BEGIN(name) HARNESS_WITH_SITE(name, HARNESS_OPEN(harness_site, name, (void)0))

/* As HARNESS_BEGIN, for a call that works on `items` items. */
#define HARNESS_BEGIN_ITEMS(name, items) \
  HARNESS_WITH_SITE(name, HARNESS_OPEN(harness_site, name, HARNESS_ITEMS(harness_site, items)))

#define HARNESS_END(name) HARNESS_WITH_SITE(name, HARNESS_CLOSE(&harness_site, name))

/* A region from here to the end of the enclosing block, however that is left. */
#define HARNESS_REGION(name) HARNESS_SCOPE(name, __COUNTER__, HARNESS_NO_ITEMS, 0)
#define HARNESS_REGION_ITEMS(name, items) HARNESS_SCOPE(name, __COUNTER__, HARNESS_ITEMS, items)

#endif

/* The rest is how those work. */

#if HARNESS_HAS_RUNTIME
#define HARNESS_IN_RUNTIME(call) call
#define HARNESS_ITEMS(site, items) harness_add_items(&(site), HARNESS_TO_COUNT(items))
#else
#define HARNESS_IN_RUNTIME(call) (void)0
#define HARNESS_ITEMS(site, items) (void)(items)
#endif
#define HARNESS_NO_ITEMS(site, items) (void)0

#define HARNESS_SITE(site, name) \
  static HarnessSite site __attribute__((unused)) = {HARNESS_UNKNOWN_REGION, "" name}

#define HARNESS_WITH_SITE(name, action) \
  do {                                  \
    HARNESS_SITE(harness_site, name);   \
    action;                             \
  } while (0)

#define HARNESS_OPEN(site, name, add_items)   \
  HARNESS_MARK(HARNESS_MARKER_PAUSE, "");     \
  add_items;                                  \
  HARNESS_IN_RUNTIME(harness_begin(&(site))); \
  HARNESS_MARK(HARNESS_MARKER_BEGIN, name)

/* The counters are read by a call with no argument, so that the instructions between the two reads
 * are the same at every site and under every compiler. */
#define HARNESS_CLOSE(site_address, name)                           \
  HARNESS_MARK(HARNESS_MARKER_END, name);                           \
  HARNESS_IN_RUNTIME(harness_commit(harness_stop(), site_address)); \
  HARNESS_MARK(HARNESS_MARKER_RESUME, "")

#define HARNESS_SCOPE(name, number, add, items) HARNESS_NUMBERED_SCOPE(name, number, add, items)

#ifdef __cplusplus

#define HARNESS_TO_COUNT(items) static_cast<uint64_t>(items)
#define HARNESS_NUMBERED_SCOPE(name, number, add, items)                      \
  HARNESS_SITE(harness_site##number, name);                                   \
  HARNESS_OPEN(harness_site##number, name, add(harness_site##number, items)); \
  struct HarnessScope##number {                                               \
    __attribute__((always_inline)) ~HarnessScope##number() {                  \
      HARNESS_CLOSE(&harness_site##number, name);                             \
    }                                                                         \
  } harness_scope##number

#else

/* One function serves every scope, so its marker has no name: that ends the innermost region. */
static inline __attribute__((always_inline, unused)) void harness_end_scope(
    __attribute__((unused)) HarnessSite* const* site) {
  HARNESS_CLOSE(*site, "");
}

#define HARNESS_TO_COUNT(items) ((uint64_t)(items))
#define HARNESS_NUMBERED_SCOPE(name, number, add, items)                                         \
  HARNESS_SITE(harness_site##number, name);                                                      \
  HarnessSite* const harness_scope##number __attribute__((cleanup(harness_end_scope), unused)) = \
      &harness_site##number;                                                                     \
  HARNESS_OPEN(harness_site##number, name, add(harness_site##number, items))

#endif

#endif
