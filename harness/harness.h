/* Regions for C99 and C++: what a stretch of code costs, with harness's own cost taken out.
 *
 *   HARNESS_BEGIN("sum"); ... HARNESS_END("sum");
 *   { HARNESS_REGION("sum"); ... }
 *   { HARNESS_REGION_NAMED(text); ... }
 *
 * A name is a string literal, unless the macro is a _NAMED one. Compile harness.c with the program.
 * See docs/regions.md. */
#ifndef HARNESS_HARNESS_H
#define HARNESS_HARNESS_H

#include "core/abi.h"
#include "core/items.h"
#include "core/marker.h"
#include "core/names.h"

#if !HARNESS_ON_LINUX
#include "firmware.h"
#endif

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
#define HARNESS_BEGIN_NAMED(...) ((void)sizeof(harness_name_of(__VA_ARGS__)))
#define HARNESS_BEGIN_NAMED_ITEMS(name, items) (HARNESS_BEGIN_NAMED(name), (void)sizeof(items))
#define HARNESS_END_NAMED() ((void)0)
#define HARNESS_REGION_NAMED(...) HARNESS_BEGIN_NAMED(__VA_ARGS__)
#define HARNESS_REGION_NAMED_ITEMS(name, items) HARNESS_BEGIN_NAMED_ITEMS(name, items)

#else

#define HARNESS_BEGIN(name)                                  \
  HARNESS_WITH_SITE(name, HARNESS_NO_ITEMS(harness_site, 0); \
                    HARNESS_OPEN(harness_site, name, HARNESS_MARKER_BEGIN))

/* As HARNESS_BEGIN, for a call that works on `items` items. */
#define HARNESS_BEGIN_ITEMS(name, items)                      \
  HARNESS_WITH_SITE(name, HARNESS_ITEMS(harness_site, items); \
                    HARNESS_OPEN(harness_site, name, HARNESS_MARKER_BEGIN))

#define HARNESS_END(name) HARNESS_WITH_SITE(name, HARNESS_CLOSE(harness_site, name))

/* A region from here to the end of the enclosing block, however that is left. */
#define HARNESS_REGION(name) HARNESS_SCOPE(name, __COUNTER__, HARNESS_NO_ITEMS, 0)
#define HARNESS_REGION_ITEMS(name, items) HARNESS_SCOPE(name, __COUNTER__, HARNESS_ITEMS, items)

/* The same for a name that is known only at run time: a C string, or in C++ anything with data()
 * and size(). It need not outlive the macro. An end is that of the innermost such begin. */
#define HARNESS_BEGIN_NAMED(...) HARNESS_OPEN_NAMED((__VA_ARGS__), HARNESS_NO_ITEMS, 0)
#define HARNESS_BEGIN_NAMED_ITEMS(name, items) HARNESS_OPEN_NAMED(name, HARNESS_ITEMS, items)
#define HARNESS_END_NAMED()                  \
  __extension__({                            \
    HARNESS_MARK(HARNESS_MARKER_CLOSE, "");  \
    HARNESS_CALL_END_NAMED();                \
    HARNESS_MARK(HARNESS_MARKER_RESUME, ""); \
  })
#define HARNESS_REGION_NAMED(...) HARNESS_NAMED_SCOPE(HARNESS_BEGIN_NAMED(__VA_ARGS__), __COUNTER__)
#define HARNESS_REGION_NAMED_ITEMS(name, items) \
  HARNESS_NAMED_SCOPE(HARNESS_BEGIN_NAMED_ITEMS(name, items), __COUNTER__)

#endif

/* The rest is how those work. */

#if HARNESS_HAS_RUNTIME
#define HARNESS_IN_RUNTIME(call) call
#else
#define HARNESS_IN_RUNTIME(call) (void)0
#endif

/* The runtime for bare metal has these macros of its own, in bare/calls.h. */
#if !HARNESS_HAS_BARE_RUNTIME
#define HARNESS_SITE_WITH(site, text) \
  static HarnessSite site __attribute__((unused)) = {HARNESS_UNKNOWN_REGION, text}
#define HARNESS_CALL_BEGIN(site) HARNESS_IN_RUNTIME(harness_begin(&(site)))
#define HARNESS_CALL_END(site) HARNESS_CALL_END_AT(&(site))
/* The counters are read by a call with no argument, so that the instructions between the two reads
 * are the same at every site and under every compiler. */
#define HARNESS_CALL_END_AT(address) HARNESS_IN_RUNTIME(harness_commit(harness_stop(), address))
#if HARNESS_HAS_RUNTIME
#define HARNESS_CALL_ITEMS(site, items)   \
  HARNESS_MARK(HARNESS_MARKER_PAUSE, ""); \
  harness_add_items(&(site), items)
#else
#define HARNESS_CALL_ITEMS(site, items) HARNESS_SEND_ITEMS(items)
#endif
#define HARNESS_SITE_TYPE HarnessSite
#define HARNESS_BEFORE_SCOPE(site) (void)0
#define HARNESS_SCOPE_ADDRESS(site) (&(site))
#define HARNESS_END_SCOPE(address)      \
  HARNESS_MARK(HARNESS_MARKER_END, ""); \
  HARNESS_CALL_END_AT(address);         \
  HARNESS_MARK(HARNESS_MARKER_RESUME, "")
#endif

/* The two ways into harness's own code. The item count is the program's to work out, and may throw.
 */
#define HARNESS_NO_ITEMS(site, items) HARNESS_MARK(HARNESS_MARKER_PAUSE, "")
#define HARNESS_ITEMS(site, items)                                                  \
  __extension__({                                                                   \
    const uint64_t harness_items __attribute__((unused)) = HARNESS_TO_COUNT(items); \
    HARNESS_CALL_ITEMS(site, harness_items);                                        \
  })

/* An error here about a negative size means that the name is empty. */
#define HARNESS_SITE(site, name) \
  HARNESS_SITE_WITH(site, &("" name)[sizeof(char[sizeof("" name) > 1 ? 1 : -1]) - 1])

/* Not do-while, for which Clang emits jumps when it does not optimise. */
#define HARNESS_WITH_SITE(name, action) \
  __extension__({                       \
    HARNESS_SITE(harness_site, name);   \
    action;                             \
  })

#define HARNESS_OPEN(site, name, marker) \
  HARNESS_CALL_BEGIN(site);              \
  HARNESS_MARK(marker, name)

#define HARNESS_CLOSE(site, name)         \
  HARNESS_MARK(HARNESS_MARKER_END, name); \
  HARNESS_CALL_END(site);                 \
  HARNESS_MARK(HARNESS_MARKER_RESUME, "")

/* The name is handed over in a statement of its own, so that its temporaries are destroyed as the
 * program's work, and before the region. The count comes first, since either may throw. */
#define HARNESS_OPEN_NAMED(name, add, items)                                        \
  __extension__({                                                                   \
    const uint64_t harness_count __attribute__((unused)) = HARNESS_TO_COUNT(items); \
    HARNESS_GIVE_NAME(harness_name_of(name));                                       \
    add(HARNESS_NAMED_SITE, harness_count);                                         \
    HARNESS_OPEN(HARNESS_NAMED_SITE, "", HARNESS_MARKER_OPEN);                      \
  })

#define HARNESS_SCOPE(name, number, add, items) HARNESS_NUMBERED_SCOPE(name, number, add, items)
#define HARNESS_NAMED_SCOPE(begin, number) HARNESS_NUMBERED_NAMED_SCOPE(begin, number)

#ifdef __cplusplus

#define HARNESS_TO_COUNT(items) static_cast<uint64_t>(items)
#define HARNESS_NUMBERED_SCOPE(name, number, add, items)          \
  HARNESS_SITE(harness_site##number, name);                       \
  add(harness_site##number, items);                               \
  HARNESS_OPEN(harness_site##number, name, HARNESS_MARKER_BEGIN); \
  struct HarnessScope##number {                                   \
    __attribute__((always_inline)) ~HarnessScope##number() {      \
      HARNESS_CLOSE(harness_site##number, name);                  \
    }                                                             \
  } harness_scope##number
#define HARNESS_NUMBERED_NAMED_SCOPE(begin, number)                                 \
  begin;                                                                            \
  struct HarnessScope##number {                                                     \
    __attribute__((always_inline)) ~HarnessScope##number() { HARNESS_END_NAMED(); } \
  } harness_scope##number

#else

/* One function serves every scope, so its marker has no name. Because `site` is const, GCC does not
 * copy it inside the region even when it does not optimise. */
static inline __attribute__((always_inline, unused)) void harness_end_scope(
    __attribute__((unused)) HARNESS_SITE_TYPE* const* const site) {
  HARNESS_END_SCOPE(*site);
}

static inline __attribute__((always_inline, unused)) void harness_end_named_scope(
    __attribute__((unused)) char* const nothing) {
  HARNESS_END_NAMED();
}

/* GCC lets a goto pass a variable that has a cleanup, but not a type of variable length. */
#ifdef __clang__
#define HARNESS_NO_JUMP_PAST(type) (void)0
#else
#define HARNESS_NO_JUMP_PAST(type)                                                \
  _Pragma("GCC diagnostic push")                                                  \
      _Pragma("GCC diagnostic ignored \"-Wvla\"") typedef char type[((void)0, 1)] \
      __attribute__((unused));                                                    \
  _Pragma("GCC diagnostic pop")(void) 0
#endif

#define HARNESS_TO_COUNT(items) ((uint64_t)(items))
#define HARNESS_NUMBERED_SCOPE(name, number, add, items)         \
  HARNESS_SITE(harness_site##number, name);                      \
  HARNESS_BEFORE_SCOPE(harness_site##number);                    \
  add(harness_site##number, items);                              \
  HARNESS_NO_JUMP_PAST(HarnessRegionMayNotBeJumpedInto##number); \
  HARNESS_SITE_TYPE* const harness_scope##number                 \
      __attribute__((cleanup(harness_end_scope), unused)) =      \
          HARNESS_SCOPE_ADDRESS(harness_site##number);           \
  HARNESS_OPEN(harness_site##number, name, HARNESS_MARKER_SCOPE)
#define HARNESS_NUMBERED_NAMED_SCOPE(begin, number)              \
  HARNESS_NO_JUMP_PAST(HarnessRegionMayNotBeJumpedInto##number); \
  begin;                                                         \
  char harness_scope##number __attribute__((cleanup(harness_end_named_scope), unused))

#endif

#endif
