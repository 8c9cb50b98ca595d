/* What firmware has beside the macros. harness.h includes it on bare metal. See
 * docs/reference/bare-metal.md. */
#ifndef HARNESS_FIRMWARE_H
#define HARNESS_FIRMWARE_H

#include "core/abi.h"
#include "core/marker.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef enum HarnessStatus {
  HarnessOk,
  HarnessUnavailable,   /* some event cannot be counted; the report says why */
  HarnessTooManyEvents, /* the first ones are counted, and the report names the rest */
  HarnessRegionOpen,    /* nothing was done */
  HarnessNoSink,        /* nothing was done: there is no harness_write, or no runtime */
  HarnessCutShort,      /* the RAM buffer is too small for the report */
  HarnessUnprivileged   /* nothing was done: this code may not touch the running counters */
} HarnessStatus;

/* One for each task of an RTOS. It starts as zero bytes. */
typedef struct HarnessTask {
  uint16_t top; /* 1 + the place of its innermost open region, or 0 */
} HarnessTask;

/* You define this, to send bytes to the host. Only the two functions that report call it. */
void harness_write(const char* bytes, size_t size);

#if HARNESS_HAS_BARE_RUNTIME

/* Forgets all figures, and sets up and tests the counters. `events` is a list such as
 * "instructions,cycles" that must last; null gives the default. Without this call, the first region
 * sets up the default. */
HARNESS_NOTHROW HarnessStatus harness_start(const char* events);

/* As harness_start, and then runs `kernel` until each event has had its turn on a counter. */
HarnessStatus harness_passes(const char* events, void (*kernel)(void*), void* argument);

/* Sends all figures so far, and gives the counters back until the next region. */
HarnessStatus harness_report(void);

/* Sends one line that says how the firmware has ended: 0 if it succeeded. Call it after the last
 * report, and from fault handlers, where it trusts nothing but the sink. */
void harness_report_exit(int status);

/* These four do nothing unless harness.c is built with HARNESS_MEMORY: they are weak, like the
 * calls of bare/calls.h. See docs/reference/bare-metal.md. */

/* Paints the stack that the caller runs on, if neither a constructor nor a region has. */
HARNESS_NOTHROW __attribute__((weak)) void harness_paint_stack(void);

/* Gives the bounds of a task's stack, or with a null `name` of the main one. Both must last. */
HARNESS_NOTHROW __attribute__((weak)) void harness_watch_stack(const char* name, void* lowest,
                                                               size_t size);

/* For an allocator of your own. A null `block` is a request that failed. */
HARNESS_NOTHROW __attribute__((weak)) void harness_allocated(void* block, size_t size);
HARNESS_NOTHROW __attribute__((weak)) void harness_freed(void* block);

#else

static inline HarnessStatus harness_start(__attribute__((unused)) const char* events) {
  return HarnessNoSink;
}
static inline HarnessStatus harness_passes(__attribute__((unused)) const char* events,
                                           void (*kernel)(void*), void* argument) {
  kernel(argument);
  return HarnessNoSink;
}
static inline HarnessStatus harness_report(void) { return HarnessNoSink; }
static inline void harness_report_exit(__attribute__((unused)) int status) {}
static inline void harness_paint_stack(void) {}
static inline void harness_watch_stack(__attribute__((unused)) const char* name,
                                       __attribute__((unused)) void* lowest,
                                       __attribute__((unused)) size_t size) {}
static inline void harness_allocated(__attribute__((unused)) void* block,
                                     __attribute__((unused)) size_t size) {}
static inline void harness_freed(__attribute__((unused)) void* block) {}

#endif

extern HarnessTask harness_main_task;

#ifdef __cplusplus
}
#endif

#include "core/bare_calls.h"

/* The task that runs from reset. It is a common symbol, so that it needs no runtime. */
#ifdef HARNESS_DISABLE
#define HARNESS_MAIN_TASK NULL
#else
#define HARNESS_MAIN_TASK                                                                      \
  __extension__({                                                                              \
    __asm__(".ifndef harness_main_task\n.comm harness_main_task, 2, 2\n.endif\n" HARNESS_NOTE( \
        HARNESS_NOTE_MAIN_TASK, "harness_main_task", ""));                                     \
    &harness_main_task;                                                                        \
  })
#endif

/* Call it more often than the narrowest counter wraps: from a timer's handler, or the PMU's. */
static inline __attribute__((always_inline, unused)) void harness_tick(void) {
#if HARNESS_HAS_BARE_RUNTIME
  HARNESS_UNCOUNTED(harness_visit_tick());
#endif
}

/* Call it when the RTOS has chosen the task to run, which is never null. */
static inline __attribute__((always_inline, unused)) void harness_task_switch(
    __attribute__((unused)) HarnessTask* next) {
#ifndef HARNESS_DISABLE
  __asm__ __volatile__("" : : HARNESS_LOW_REGISTER(next));
  HARNESS_MARK(HARNESS_MARKER_PAUSE, "");
  HARNESS_MARK_TASK(next);
#if HARNESS_HAS_BARE_RUNTIME
  HARNESS_CALL_WITH_COPY(harness_visit_switch, HarnessTask, next);
#endif
  HARNESS_MARK(HARNESS_MARKER_RESUME, "");
#endif
}

#endif
