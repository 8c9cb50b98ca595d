/* Begin and end of a region.
 *
 * Two events that the probe reads quickly, in a region with none inside, take a fast path with no
 * loop. All else takes the slow one. Whatever a path adds to the regions around it is either always
 * the same, and calibrated, or is measured on the spot. */
#ifndef HARNESS_RUNTIME_LINUX_RECORDER_H
#define HARNESS_RUNTIME_LINUX_RECORDER_H

#include "../../core/arithmetic.h"
#include "thread.h"

/* The environment defines these. */

/* The calling thread's state, or harness_no_thread until it has one. */
HARNESS_INLINE HarnessThread* harness_this_thread(void);
/* Gives the calling thread its state; null if it cannot have any. */
static HarnessThread* harness_attach_thread(void);
/* The index of the region with this name, or HARNESS_NO_ROOM_FOR_REGION, or
 * HARNESS_UNKNOWN_REGION if it cannot be looked up just now. */
static uint32_t harness_index_of(const char* name);
/* 1 if it is time for harness_checkpoint, else 0. It takes the same instructions either way. */
HARNESS_INLINE uint32_t harness_checkpoint_is_due(const HarnessThread* thread);
/* Work that needs system calls, before a begin or an end of `region`, which may be null. */
static void harness_checkpoint(HarnessThread* thread, HarnessRegion* region, int is_end);

/* It has no regions, so every test for the fast path fails on it. */
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wmissing-field-initializers"
static HarnessThread harness_no_thread = {&harness_no_thread.root};
#pragma GCC diagnostic pop

HARNESS_INLINE uint32_t harness_site_offset(const HarnessSite* site) {
  return __atomic_load_n(&site->offset, __ATOMIC_RELAXED);
}

HARNESS_INLINE void harness_add_values(const HarnessThread* thread, uint64_t* sum,
                                       const uint64_t* values) {
  for (unsigned slot = 0; slot < thread->count; ++slot) sum[slot] += values[slot];
}

/* Charges overhead to the innermost open region. */
HARNESS_INLINE void harness_charge(HarnessThread* thread, const uint64_t* cost) {
  thread->top->inside |= HARNESS_IRREGULAR;
  harness_add_values(thread, thread->top->debt, cost);
}

/* Makes the regions below `limit` ready for use. */
HARNESS_LOCAL void harness_set_up_regions(HarnessThread* thread, uint32_t limit) {
  for (; thread->limit < limit; thread->limit += (uint32_t)sizeof(HarnessRegion)) {
    harness_clear_region(harness_region_at(thread, thread->limit));
  }
#ifdef HARNESS_PROBE_READS_PAIRS
  if (harness_probe_is_pair(&thread->probe)) thread->pair_limit = thread->limit;
#endif
}

/* Sites whose offsets are not below this go through harness_find. */
HARNESS_INLINE uint32_t harness_limit_now(const HarnessThread* thread, uint32_t is_watched) {
  uint32_t mask = (harness_checkpoint_is_due(thread) | is_watched) - 1;
  __asm__("" : "+r"(mask)); /* a branch would make the cost differ from the calibrated one */
  return thread->limit & mask;
}

/* The region of a site that may be new to this thread; null if the table is full. Makes a
 * checkpoint, and leaves what all that cost in `spent`. Calibration's site has no name. */
HARNESS_OUT_OF_LINE HarnessRegion* harness_find(HarnessThread* thread, HarnessSite* site,
                                                int is_end) {
  HarnessValues before = {0};
  harness_probe_read(&thread->probe, before);
  uint32_t offset = harness_site_offset(site);
  if (offset == HARNESS_UNKNOWN_REGION) {
    const uint32_t index = site->name != NULL ? harness_index_of(site->name) : 1;
    offset = index < HARNESS_NO_ROOM_FOR_REGION ? harness_offset_of(index) : index;
    if (offset != HARNESS_UNKNOWN_REGION) __atomic_store_n(&site->offset, offset, __ATOMIC_RELAXED);
  }
  HarnessRegion* region = NULL;
  if (offset < HARNESS_NO_ROOM_FOR_REGION) {
    harness_set_up_regions(thread, offset + 1);
    region = harness_region_at(thread, offset);
  }
  if (site->name != NULL) harness_checkpoint(thread, region, is_end);
  harness_probe_read(&thread->probe, thread->spent);
  for (unsigned slot = 0; slot < thread->count; ++slot) thread->spent[slot] -= before[slot];
  return region;
}

HARNESS_OUT_OF_LINE void harness_charge_find(HarnessThread* thread, HarnessCost kind) {
  harness_charge(thread, thread->spent);
  harness_charge(thread, thread->costs[kind]);
}

/* The region of a site that begins one; null if there is none to be had. */
HARNESS_INLINE HarnessRegion* harness_region_to_begin(HarnessThread** thread, HarnessSite* site,
                                                      HarnessCost kind) {
  if (*thread == &harness_no_thread) *thread = harness_attach_thread();
  if (*thread == NULL) return NULL;
  const uint32_t offset = harness_site_offset(site);
  if (offset < harness_limit_now(*thread, 0)) return harness_region_at(*thread, offset);
  HarnessRegion* const region = harness_find(*thread, site, 0);
  const int recurses = kind == HarnessCostFindBegin && region != NULL && region->parent != NULL;
  harness_charge_find(*thread, recurses ? HarnessCostFindRecursive : kind);
  return region;
}

HARNESS_OUT_OF_LINE void harness_begin_long(HarnessSite* site) {
  HarnessThread* thread = harness_this_thread();
  HarnessRegion* const region = harness_region_to_begin(&thread, site, HarnessCostFindBegin);
  if (region == NULL) {
    if (thread != NULL && harness_site_offset(site) == HARNESS_NO_ROOM_FOR_REGION)
      ++thread->dropped;
  } else if (region->parent != NULL) {
    ++region->depth;
    ++thread->top->reentries;
    region->inside |= HARNESS_IRREGULAR;
    harness_charge(thread, thread->costs[HarnessCostRecursive]);
  } else {
    region->parent = thread->top;
    thread->top = region;
    harness_charge(thread, thread->costs[HarnessCostSlowStart]);
    harness_probe_read(&thread->probe, region->start);
  }
}

HARNESS_OUT_OF_LINE HarnessThread* harness_stop_long(HarnessThread* thread) {
  if (thread != &harness_no_thread) harness_probe_read(&thread->probe, thread->now);
  return thread;
}

HARNESS_INLINE void harness_record(HarnessRegion* region, unsigned slot, uint64_t raw,
                                   uint64_t net) {
  const uint64_t min = region->min[slot];
  const uint64_t max = region->max[slot];
  region->raw[slot] += raw;
  region->min[slot] = net < min ? net : min;
  region->max[slot] = net > max ? net : max;
}

/* Takes the innermost region off the list, and charges its overhead and its own cost to the next.
 */
HARNESS_INLINE void harness_pop(HarnessThread* thread, int is_counted) {
  HarnessRegion* const region = thread->top;
  const uint64_t leaves = region->inside & ~HARNESS_IRREGULAR;
  for (unsigned slot = 0; slot < thread->count; ++slot) {
    const uint64_t debt = region->debt[slot] + leaves * thread->costs[HarnessCostLeaf][slot];
    const uint64_t raw = thread->now[slot] - region->start[slot];
    const uint64_t net = harness_net(raw, debt);
    region->debt[slot] = 0;
    region->parent->debt[slot] += debt + thread->costs[HarnessCostParent][slot];
    if (!is_counted) continue;
    region->removed[slot] += raw - net;
    harness_record(region, slot, raw, net);
  }
  region->calls += is_counted ? 1 : 0;
  thread->top = region->parent;
  thread->top->inside |= HARNESS_IRREGULAR;
  thread->top->reentries += region->reentries - (int32_t)region->depth;
  region->parent = NULL;
  region->inside = 0;
  region->depth = 0;
  region->reentries = 0;
}

HARNESS_OUT_OF_LINE void harness_give_up(HarnessThread* thread) {
  thread->top->unclosed += thread->top->depth + 1;
  harness_pop(thread, 0);
}

/* An end gives up the regions that were opened since its begin. */
HARNESS_OUT_OF_LINE void harness_end_region(HarnessThread* thread, HarnessRegion* region) {
  if (region->parent == NULL) {
    region->inherited != 0 ? --region->inherited : ++region->strays;
  } else if (region->depth != 0) {
    --region->depth;
    ++region->recursions;
    --thread->top->reentries;
    while (thread->top->reentries < 0) harness_give_up(thread);
  } else {
    while (thread->top != region) harness_give_up(thread);
    harness_pop(thread, 1);
  }
}

HARNESS_OUT_OF_LINE void harness_commit_long(HarnessThread* thread, HarnessSite* site) {
  if (thread == &harness_no_thread) {
    /* This copy of the runtime is new to the thread, so harness_stop read nothing. */
    thread = harness_attach_thread();
    if (thread == NULL) return;
    harness_probe_read(&thread->probe, thread->now);
  }
  const uint32_t offset = harness_site_offset(site);
  if (offset < harness_limit_now(thread, thread->top->is_watched)) {
    harness_end_region(thread, harness_region_at(thread, offset));
    return;
  }
  HarnessRegion* const region = harness_find(thread, site, 1);
  if (region != NULL) harness_end_region(thread, region);
  harness_charge_find(thread, HarnessCostFindEnd);
}

#ifdef HARNESS_PROBE_READS_PAIRS
/* It has no arguments, for which its caller would have to move registers on the usual path. */
HARNESS_OUT_OF_LINE void harness_read_start(void) {
  HarnessThread* const thread = harness_this_thread();
  harness_probe_read(&thread->probe, thread->top->start);
}
#endif

HARNESS_ENTRY void harness_begin(HarnessSite* site) {
#ifdef HARNESS_PROBE_READS_PAIRS
  HarnessThread* const thread = harness_this_thread();
  const uint32_t offset = harness_site_offset(site);
  HarnessRegion* const region = harness_region_at(thread, offset);
  if (HARNESS_LIKELY(offset < thread->pair_limit && region->parent == NULL)) {
    region->parent = thread->top;
    thread->top = region;
    if (!HARNESS_LIKELY(harness_probe_read_pair(&thread->probe, region->start))) {
      harness_read_start();
    }
    return;
  }
#endif
  harness_begin_long(site);
}

HARNESS_ENTRY HarnessThread* harness_stop(void) {
  HarnessThread* const thread = harness_this_thread();
#ifdef HARNESS_PROBE_READS_PAIRS
  if (HARNESS_LIKELY(thread->pair_limit != 0 &&
                     harness_probe_read_pair(&thread->probe, thread->now))) {
    return thread;
  }
#endif
  return harness_stop_long(thread);
}

HARNESS_ENTRY void harness_commit(HarnessThread* thread, HarnessSite* site) {
#ifdef HARNESS_PROBE_READS_PAIRS
  HarnessRegion* const region = thread->top;
  const uintptr_t named = (uintptr_t)harness_region_at(thread, harness_site_offset(site));
  /* One branch, so that reaching the slow path costs the same whatever the reason. */
  if (HARNESS_LIKELY(((named ^ (uintptr_t)region) | region->inside) == 0)) {
    uint64_t first = thread->now[0] - region->start[0];
    uint64_t second = thread->now[1] - region->start[1];
#ifdef __x86_64__
    __asm__("" : "+r"(first), "+r"(second)); /* else GCC works them out again with SSE2 */
#endif
    HarnessRegion* const parent = region->parent;
    harness_record(region, 0, first, first);
    harness_record(region, 1, second, second);
    ++region->calls;
    region->parent = NULL;
    thread->top = parent;
    ++parent->inside;
    return;
  }
#endif
  harness_commit_long(thread, site);
}

HARNESS_ENTRY void harness_add_items(HarnessSite* site, uint64_t items) {
  HarnessThread* thread = harness_this_thread();
  HarnessRegion* const region = harness_region_to_begin(&thread, site, HarnessCostFindItems);
  if (region == NULL) return;
  region->items += items;
  ++region->item_calls;
  harness_charge(thread, thread->costs[HarnessCostItems]);
}

#endif
