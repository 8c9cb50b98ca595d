/* One thread's regions. A probe's header comes before this one. */
#ifndef HARNESS_RUNTIME_LINUX_THREAD_H
#define HARNESS_RUNTIME_LINUX_THREAD_H

#include "../../core/abi.h"
#include "../../core/probe.h"

/* What harness's own work adds to a region. Each is on top of those before it. */
typedef enum HarnessCost {
  HarnessCostEmpty,     /* the region's own begin and end */
  HarnessCostLeaf,      /* a pair inside it that ended by the fast path */
  HarnessCostParent,    /* a pair inside it that ended by the slow path */
  HarnessCostRecursive, /* a pair inside it whose region was open already */
  HarnessCostItems,     /* giving an item count inside it */
  HarnessCostSlowStart, /* its own begin, by the slow path */
  /* Looking a name up inside it, beyond the part that is measured on the spot: */
  HarnessCostFindBegin,
  HarnessCostFindEnd,
  HarnessCostFindItems,
  HarnessCostFindRecursive,
  HarnessCostName, /* giving a name inside it, and ending that region, beyond the same part */
  HarnessCostKinds
} HarnessCost;

typedef uint64_t HarnessValues[HARNESS_MAX_EVENTS];

/* Set in `inside` if the open call must end by the slow path. */
#define HARNESS_IRREGULAR ((uint64_t)1 << 63)

/* CPU time, in nanoseconds. */
typedef struct HarnessCpuTime {
  uint64_t own;    /* of one thread */
  uint64_t others; /* of the other threads, and of the children that have been waited for */
} HarnessCpuTime;

/* A region that is entered again while it is open only counts that call, so a region needs no more
 * than one set of start values, and the open ones form a list rather than a stack. */
typedef struct HarnessRegion {
  uint64_t inside;              /* pairs inside the open call that ended by the fast path */
  struct HarnessRegion* parent; /* null unless it is open */
  uint64_t calls;               /* outermost ones that have ended */
  HarnessValues start;
  HarnessValues raw;
  HarnessValues min; /* these two still hold HarnessCostEmpty */
  HarnessValues max;

  HarnessValues debt;    /* the open call's overhead, apart from `inside` */
  HarnessValues removed; /* the overhead of the ended calls, apart from HarnessCostEmpty */
  uint64_t recursions;
  uint64_t items;
  uint64_t item_calls;     /* those that gave a count of items */
  uint32_t depth;          /* of recursion */
  uint32_t inherited;      /* calls that were open at a fork, whose ends are passed over */
  uint32_t strays;         /* ends without a begin */
  uint32_t unclosed;       /* begins without an end */
  int32_t reentries;       /* open recursive calls, of any region, that began directly inside it */
  uint32_t is_watched;     /* 1 if its begin made a checkpoint, so that its end must too */
  HarnessCpuTime cpu_time; /* that passed while it was open */
  uint64_t others_seen;    /* the thread's `cpu_time.others` when that was last added to */
} HarnessRegion;

/* The regions follow it in memory: first those that calibration uses, then the program's. */
struct HarnessThread {
  HarnessRegion* top; /* the innermost open region, or `root` */
  HarnessValues now;  /* from harness_stop to harness_commit */
  HarnessProbe probe;
  uint32_t pair_limit; /* `limit` if the probe reads a pair quickly, else 0 */
  uint32_t limit;      /* regions at offsets below this are set up */
  unsigned count;      /* of the probe's slots */
  HarnessValues spent; /* on the last look-up */
  HarnessValues costs[HarnessCostKinds];
  uint64_t dropped;           /* begins of regions that the table had no room for */
  uint64_t next_checkpoint;   /* in the ticks of the environment's clock */
  int wants_checkpoints;      /* even if it is the only thread */
  HarnessCpuTime cpu_time;    /* at the last checkpoint */
  struct HarnessNames* names; /* see names.h */
  HarnessRegion root;
};

#define HARNESS_NO_ROOM_FOR_REGION (HARNESS_UNKNOWN_REGION - 1)
#define HARNESS_RESERVED_REGIONS 3U

HARNESS_INLINE uint32_t harness_offset_of(uint32_t index) {
  return (uint32_t)(sizeof(HarnessThread) + index * sizeof(HarnessRegion));
}

HARNESS_INLINE HarnessRegion* harness_region_at(HarnessThread* thread, uint32_t offset) {
  return (HarnessRegion*)((uintptr_t)thread + offset);
}

/* Forgets what the region has counted. */
HARNESS_LOCAL void harness_clear_region(HarnessRegion* region) {
  region->calls = region->recursions = region->items = region->item_calls = 0;
  region->strays = region->unclosed = 0;
  region->cpu_time.own = region->cpu_time.others = region->others_seen = 0;
  for (unsigned slot = 0; slot < HARNESS_MAX_EVENTS; ++slot) {
    region->raw[slot] = region->max[slot] = region->removed[slot] = 0;
    region->min[slot] = UINT64_MAX;
  }
}

#endif
