/* All that the runtime keeps of one thread. harness instrument defines the sizes:
 *
 *   HARNESS_CALLS_FUNCTIONS  that have probes
 *   HARNESS_CALLS_EDGES      pairs of caller and callee, a power of two
 *   HARNESS_CALLS_DEPTH      calls that are timed at once
 *   HARNESS_CALLS_BLOCKS     that have a mark for coverage
 *   HARNESS_CALLS_SPANS      of the timeline
 *   HARNESS_CALLS_PARKED     calls of suspended coroutines, if the program has any */
#ifndef HARNESS_RUNTIME_CALLS_STATE_H
#define HARNESS_RUNTIME_CALLS_STATE_H

#include <stddef.h>
#include <stdint.h>

#include "../../core/call_events.h"
#include "../../core/compiler.h"

/* For tools that read these files alone. */
#ifndef HARNESS_CALLS_FUNCTIONS
#define HARNESS_CALLS_FUNCTIONS 1
#define HARNESS_CALLS_EDGES 64
#define HARNESS_CALLS_DEPTH 8
#define HARNESS_CALLS_BLOCKS 1
#define HARNESS_CALLS_SPANS 1
#define HARNESS_CALLS_PARKED 8
#define HARNESS_CALLS_THREADS 1
#define HARNESS_CALLS_MAIN 0
#define HARNESS_CALLS_SPACE 8
#define HARNESS_CALLS_CLOCK "cycles"
#endif

#ifndef HARNESS_CALLS_PARKED
#define HARNESS_CALLS_PARKED 0
#endif

#define HARNESS_CALLS_GLOBAL __attribute__((used, visibility("hidden")))

/* Times are in sixteenths of a tick, since a probe may cost less than one of a slow clock. They are
 * signed, as what is taken off a short slice may be more than it took. */
typedef int64_t HarnessTime;
enum { HarnessTimeShift = 4, HarnessMaxOpenRegions = 16 };

typedef struct HarnessEdge {
  uint64_t calls;
  uint64_t nested;
  HarnessTime inclusive; /* while it is open, less the time at which it was opened */
  uint32_t caller;       /* both are a function's number plus 1 */
  uint32_t callee;
} HarnessEdge;

typedef struct HarnessFunction {
  HarnessTime self;
  HarnessEdge loose; /* its calls that have no caller, or no room */
  uint32_t activations;
  uint32_t untimed; /* not 0 if some calls were only counted */
} HarnessFunction;

typedef struct HarnessFrame {
  HarnessFunction* function;
  union {
    HarnessEdge* edge;
    uintptr_t suspended_at; /* of a frame that only marks a switch of stacks */
  };
  uintptr_t stack; /* the stack pointer at its entry */
  uint32_t span;   /* plus 1 */
  uint8_t is_tail;
  uint8_t is_outermost;
  uint8_t reports;
} HarnessFrame;

typedef struct HarnessSpan {
  uint64_t start;
  uint64_t end;
  uint32_t event;
  uint16_t depth;
  uint16_t is_open;
} HarnessSpan;

typedef struct HarnessCalls {
  uint64_t mark;  /* the clock as the slice began, where the platform needs it */
  uint64_t stamp; /* for the timeline: the moment of this event */
  HarnessTime now;
  uintptr_t busy; /* the stack pointer of the event that is being handled, or 0 */
  uint32_t depth;
  uint32_t wants_report;
  uint32_t was_entry; /* whether the last event began a call */
  uint32_t too_deep;  /* calls beyond the depth that have not ended */
  uintptr_t too_deep_at;
  uint32_t edges_used;
  uint32_t spans_used;
  uint32_t open_regions;
  uint32_t region_spans[HarnessMaxOpenRegions];
  uint64_t lost_spans;
  uint64_t deep_calls;
  uint64_t edgeless_calls;
  uint64_t strays;
  HarnessFrame frames[HARNESS_CALLS_DEPTH];
  HarnessFunction functions[HARNESS_CALLS_FUNCTIONS + HarnessCallsTrials];
  HarnessEdge edges[HARNESS_CALLS_EDGES];
  HarnessSpan spans[HARNESS_CALLS_SPANS + 1];
#if HARNESS_CALLS_PARKED != 0
  uint32_t parked_used;
  HarnessFrame parked[HARNESS_CALLS_PARKED];
#endif
} HarnessCalls;

/* What the probes add to a slice, by whether the events before and after it are entries. */
static HarnessTime harness_calls_cost[2][2];

/* Each block's probe stores a 1 in its own. */
HARNESS_CALLS_GLOBAL uint8_t harness_calls_marks[HARNESS_CALLS_BLOCKS + 1];

HARNESS_OUT_OF_LINE void harness_zero(void* object, size_t size) {
  while (size != 0) ((volatile char*)object)[--size] = 0;
}

#endif
