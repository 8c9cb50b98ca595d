/* The table of regions, and each task's stack of open ones. Interrupts are held off throughout. */
#ifndef HARNESS_RUNTIME_BARE_FRAMES_H
#define HARNESS_RUNTIME_BARE_FRAMES_H

#include "../../core/arithmetic.h"
#include "state.h"

/* Null if the table is full. */
HARNESS_LOCAL HarnessBareRegion* harness_region_of(HarnessBareSite* site) {
  if (site->region != site) return (HarnessBareRegion*)site->region;
  HarnessBareRegion* region = harness_state.regions;
  for (; region != harness_state.regions + HARNESS_MAX_REGIONS; ++region) {
    if (region->name == NULL) region->name = site->name;
    if (!harness_is(region->name, site->name)) continue;
    site->region = region;
#if HARNESS_HAS_FAST_PATH
    HARNESS_PLAIN_LOOP();
    site->leaf = &harness_state.leaf;
#endif
    return region;
  }
  return NULL;
}

HARNESS_OUT_OF_LINE HarnessBareRegion* harness_region_in(const HarnessFrame* frame) {
  return &harness_state.regions[frame->region - 1];
}

HARNESS_OUT_OF_LINE HarnessFrame* harness_frame_of(const HarnessBareRegion* region) {
  for (unsigned place = harness_this_task()->top; place != 0;) {
    HarnessFrame* const frame = &harness_state.frames[place - 1];
    if (harness_region_in(frame) == region) return frame;
    place = frame->parent;
  }
  return NULL;
}

HARNESS_LOCAL void harness_drop(const char* name) {
  if (harness_state.dropped == 0) harness_state.first_dropped = name;
  if (harness_state.dropped != UINT32_MAX) harness_state.dropped += harness_is_first_pass();
}

HARNESS_LOCAL void harness_count_mismatch(uint8_t* count, unsigned more) {
  if (!harness_is_first_pass()) return;
  *count = (uint8_t)(*count + more < UINT8_MAX ? *count + more : UINT8_MAX);
}

/* Returns the new frame; null if the region was open already, or if there is no room. */
HARNESS_LOCAL HarnessFrame* harness_push(HarnessBareRegion* region) {
  HarnessFrame* frame = harness_frame_of(region);
  if (frame != NULL && frame->depth != HARNESS_MAX_DEPTH) {
    ++frame->depth;
    ++harness_top()->reentries;
    return NULL;
  }
  if (frame != NULL || harness_state.open == HARNESS_MAX_OPEN) {
    harness_drop(region->name);
    return NULL;
  }
  /* Counted, because a difference of pointers can need a division. */
  uint16_t place = 1;
  for (frame = harness_state.frames; frame->region != 0; ++frame) ++place;
  harness_zero(frame, sizeof *frame);
  do {
    ++frame->region;
  } while (harness_region_in(frame) != region);
  HarnessTask* const task = harness_this_task();
  frame->parent = (HarnessPlace)task->top;
  task->top = place;
  ++harness_state.open;
#if HARNESS_HAS_FAST_PATH
  ++region->fast.open;
#endif
  return frame;
}

HARNESS_OUT_OF_LINE void harness_add_call(HarnessTotals* totals, uint64_t count) {
  totals->total += count;
  if (~count > totals->inverted_min) totals->inverted_min = ~count;
  if (count > totals->max) totals->max = count;
#if HARNESS_HAS_PASSES
  HARNESS_PLAIN_LOOP();
  ++totals->calls;
#endif
}

/* Takes the innermost frame off, and adds what it counted to the next, which it returns. */
HARNESS_OUT_OF_LINE HarnessFrame* harness_pop(HarnessFrame* frame, int has_ended) {
  HarnessBareRegion* const region = harness_region_in(frame);
  harness_this_task()->top = frame->parent;
  HarnessFrame* const parent = harness_top();
  if (parent != NULL)
    parent->reentries = (HarnessDepth)(parent->reentries + frame->reentries - frame->depth);
  HARNESS_FOR_ACTIVE(event) {
    if (parent != NULL) {
      parent->sums[event] += frame->sums[event];
      parent->doubts[event] |= frame->doubts[event];
    }
    if (!has_ended) continue;
    harness_add_call(&region->totals[event], harness_net(frame->sums[event], 0));
    region->doubts[event] |= frame->doubts[event];
  }
  if (has_ended) {
    region->calls += harness_is_first_pass();
  } else {
    harness_count_mismatch(&region->unclosed, (unsigned)frame->depth + 1);
  }
  frame->region = 0;
  --harness_state.open;
#if HARNESS_HAS_FAST_PATH
  --region->fast.open;
#endif
  return parent;
}

/* An end closes its own region, and gives up any that were opened since its begin. */
HARNESS_LOCAL void harness_close(HarnessBareRegion* region) {
  HarnessFrame* const frame = harness_frame_of(region);
  if (frame == NULL) {
    harness_count_mismatch(&region->strays, 1);
    return;
  }
  HarnessFrame* top = harness_top();
  if (frame->depth != 0) {
    --frame->depth;
    --top->reentries;
    region->recursions += harness_is_first_pass();
    while (top->reentries < 0) top = harness_pop(top, 0);
  } else {
    while (frame->region != 0) top = harness_pop(top, top == frame);
  }
}

#endif
