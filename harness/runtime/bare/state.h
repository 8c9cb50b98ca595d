/* All that the runtime keeps. A probe's header comes before this one. */
#ifndef HARNESS_RUNTIME_BARE_STATE_H
#define HARNESS_RUNTIME_BARE_STATE_H

#include "../../core/bare_probe.h"
#include "../../firmware.h"

#ifndef HARNESS_MAX_REGIONS
#define HARNESS_MAX_REGIONS (HARNESS_ON_CORTEX_M ? 8 : 32)
#endif

/* Regions that are open at once, in all tasks together. */
#ifndef HARNESS_MAX_OPEN
#define HARNESS_MAX_OPEN (HARNESS_ON_CORTEX_M ? 6 : 16)
#endif

/* Room for the copies of names that are given at run time. With none, there is no code for them. */
#ifndef HARNESS_NAME_BYTES
#define HARNESS_NAME_BYTES (HARNESS_ON_CORTEX_M ? 0 : 1024)
#endif

/* The length of the list of events. */
#ifndef HARNESS_MAX_EVENTS
#ifdef HARNESS_PROBE_MAX_EVENTS
#define HARNESS_MAX_EVENTS HARNESS_PROBE_MAX_EVENTS
#else
#define HARNESS_MAX_EVENTS 12
#endif
#endif

#if HARNESS_MAX_EVENTS < 1 || HARNESS_MAX_EVENTS > 32
#error "HARNESS_MAX_EVENTS must be from 1 to 32"
#endif
#if HARNESS_MAX_REGIONS < 2 || HARNESS_MAX_REGIONS > 65535 || HARNESS_MAX_OPEN < 2 || \
    HARNESS_MAX_OPEN > 65535
#error "HARNESS_MAX_REGIONS and HARNESS_MAX_OPEN must be from 2, which calibration needs, to 65535"
#endif

/* Whether the calling code may touch the counters, and can hold off all else that does. */
#ifndef HARNESS_PROBE_MAY_RUN
#define HARNESS_PROBE_MAY_RUN() 1
#endif

/* A probe that sets HARNESS_PROBE_MAX_EVENTS has a counter for each of its events. */
#ifdef HARNESS_PROBE_MAX_EVENTS
#define HARNESS_HAS_PASSES 0
#else
#define HARNESS_HAS_PASSES 1
#endif

#if defined(HARNESS_WRAP_MALLOC) || (defined(HARNESS_MEMORY) && HARNESS_MEMORY)
#define HARNESS_HAS_MEMORY 1
#else
#define HARNESS_HAS_MEMORY 0
#endif

/* The fast path does not look at the stack. */
#if defined(__aarch64__) && defined(HARNESS_PROBE_PAIRS_COUNTERS) && !HARNESS_HAS_MEMORY
#define HARNESS_HAS_FAST_PATH 1
#else
#define HARNESS_HAS_FAST_PATH 0
#endif

/* The ways into the runtime, and so the costs that calibration finds. Each cost is what is left in
 * its trial once those before it are taken out. */
typedef enum HarnessVisit {
  HarnessVisitEnd,   /* a region's own begin and end */
  HarnessVisitBegin, /* what else a pair costs the region around it */
  HarnessVisitItems,
  HarnessVisitTick,
  HarnessVisitSwitch,
#if HARNESS_HAS_FAST_PATH
  HarnessLateOwn,   /* a fast begin that ends by the slow path, beyond HarnessVisitEnd */
  HarnessLateOuter, /* what else that costs the region around it */
  HarnessFastOuter,
  HarnessFastOwn,
#endif
  HarnessCostKinds
} HarnessVisit;

#if HARNESS_ON_CORTEX_M
typedef int16_t HarnessCostValue;
typedef int16_t HarnessDepth;
#define HARNESS_MAX_DEPTH INT16_MAX
#else
typedef int32_t HarnessCostValue;
typedef int32_t HarnessDepth;
#define HARNESS_MAX_DEPTH UINT16_MAX
#endif

#if HARNESS_MAX_REGIONS > UINT8_MAX || HARNESS_MAX_OPEN > UINT8_MAX
typedef uint16_t HarnessPlace;
#else
typedef uint8_t HarnessPlace;
#endif

/* Of one event in one region's outermost calls, without harness's cost. */
typedef struct HarnessTotals {
  uint64_t total;
  uint64_t inverted_min; /* the complement, so that zero bytes are the totals of no calls */
  uint64_t max;
#if HARNESS_HAS_PASSES
  uint64_t calls;
#endif
} HarnessTotals;

/* Calls that took the fast path, with its cost still in them. fast_path.h knows the layout. */
typedef struct HarnessFastCalls {
  uint64_t calls;
  uint64_t open; /* frames of this region, which the fast path must not pass by */
  uint64_t total[2];
  uint64_t min[2]; /* of both counts in one word: the low half of [0], the high half of [1] */
  uint64_t max[2];
} HarnessFastCalls;

typedef struct HarnessBareRegion {
#if HARNESS_HAS_FAST_PATH
  HarnessFastCalls fast;
#endif
  HarnessTotals totals[HARNESS_MAX_EVENTS];
  uint64_t calls; /* outermost ones that have ended */
  uint64_t items;
  size_t item_calls;
  size_t recursions;
#if HARNESS_HAS_MEMORY
  size_t stack_peak; /* from the top of the stack; 0 if no call ran on a known one */
  uint8_t stack_was_full;
  uint8_t stack_was_unknown; /* in some call */
#endif
  uint8_t strays; /* these two stop at 255 */
  uint8_t unclosed;
  uint8_t doubts[HARNESS_MAX_EVENTS];
  const char* name; /* last, as all before it is cleared */
} HarnessBareRegion;

/* An open region. One that is entered again only counts that call. */
typedef struct HarnessFrame {
  uint64_t sums[HARNESS_MAX_EVENTS]; /* signed, as a cost can exceed a short stretch */
  HarnessPlace region;               /* 1 + its place, or 0 if the frame is free */
  HarnessPlace parent;               /* as HarnessTask's `top` */
  HarnessDepth depth;                /* of recursion */
  HarnessDepth reentries; /* open recursive calls, of any region, that began directly inside it */
  uint8_t doubts[HARNESS_MAX_EVENTS];
#if HARNESS_HAS_MEMORY
  struct HarnessStack* stack; /* that it began on, or null */
  size_t stack_peak;
#endif
} HarnessFrame;

/* The region that the fast path has begun. */
typedef struct HarnessLeaf {
  uintptr_t region; /* or 0, or HARNESS_NO_FAST_PATH */
  uint64_t start;   /* both counts */
} HarnessLeaf;

#define HARNESS_NO_FAST_PATH 1U

typedef struct HarnessState {
  HarnessProbe probe;
  HarnessTask* task; /* null for the main one */
  const char* events;
  const char* first_dropped;
  uint32_t active;  /* a bit for each event that is on a counter */
  uint32_t reports; /* since reset */
  uint32_t
      dropped; /* begins that found no room, or had no privilege; it stops at its greatest value */
  uint16_t open;
  uint8_t is_running;
  uint8_t is_calibrated;
#ifdef HARNESS_PROBE_COUNTS_TICKS
  uint8_t has_ticked;
#endif
#if HARNESS_HAS_PASSES
  uint32_t done; /* events that an earlier pass has counted */
  uint32_t ever; /* events that any pass has counted */
#endif
#if HARNESS_HAS_FAST_PATH
  HarnessLeaf leaf;
  uint64_t fast_calls; /* of all regions, at the last visit */
  unsigned pair[2];    /* the events of the fast path */
  int is_pair;
#endif
  HarnessCostValue costs[HarnessCostKinds][HARNESS_MAX_EVENTS];
  HarnessSlot slots[HARNESS_MAX_EVENTS];
  HarnessFrame frames[HARNESS_MAX_OPEN];
  HarnessBareRegion regions[HARNESS_MAX_REGIONS];
} HarnessState;

static HarnessState harness_state;

/* NOLINTBEGIN(bugprone-macro-parentheses) */
#define HARNESS_FOR_ACTIVE(event)                                   \
  for (unsigned event = 0; (event) < HARNESS_MAX_EVENTS; ++(event)) \
    if ((harness_state.active >> (event) & 1) != 0)
/* NOLINTEND(bugprone-macro-parentheses) */

HARNESS_OUT_OF_LINE void harness_zero(void* object, size_t size) {
  while (size != 0) ((volatile char*)object)[--size] = 0;
}

HARNESS_LOCAL void harness_copy_bytes(void* to, const void* from, size_t size) {
  while (size-- != 0) ((volatile char*)to)[size] = ((const char*)from)[size];
}

HARNESS_OUT_OF_LINE void harness_clear(HarnessBareRegion* region) {
  harness_zero(region, offsetof(HarnessBareRegion, name));
#if HARNESS_HAS_FAST_PATH
  for (unsigned half = 0; half < 2; ++half) {
    region->fast.min[half] = UINT64_MAX;
    HARNESS_PLAIN_LOOP();
  }
#endif
}

HARNESS_OUT_OF_LINE HarnessTask* harness_this_task(void) {
  return harness_state.task != NULL ? harness_state.task : HARNESS_MAIN_TASK;
}

/* The innermost open region of the running task, or null. */
HARNESS_OUT_OF_LINE HarnessFrame* harness_top(void) {
  const unsigned top = harness_this_task()->top;
  return top != 0 ? &harness_state.frames[top - 1] : NULL;
}

HARNESS_INLINE unsigned harness_open_regions(void) {
#if HARNESS_HAS_FAST_PATH
  if (harness_state.leaf.region > HARNESS_NO_FAST_PATH) return harness_state.open + 1U;
#endif
  return harness_state.open;
}

/* Whether calls are being counted, which only the first pass does. */
HARNESS_INLINE unsigned harness_is_first_pass(void) {
#if HARNESS_HAS_PASSES
  return harness_state.done == 0;
#else
  return 1;
#endif
}

#endif
