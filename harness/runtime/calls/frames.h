/* The end of a call, and its span in the timeline. */
#ifndef HARNESS_RUNTIME_CALLS_FRAMES_H
#define HARNESS_RUNTIME_CALLS_FRAMES_H

#include "state.h"

/* Returns the span's place plus 1, or 0. */
HARNESS_INLINE uint32_t harness_calls_open_span(HarnessCalls* calls, uint32_t event) {
  if (HARNESS_CALLS_SPANS == 0) return 0;
  if (calls->spans_used == HARNESS_CALLS_SPANS) {
    ++calls->lost_spans;
    return 0;
  }
  HarnessSpan* const span = &calls->spans[calls->spans_used];
  span->start = calls->stamp;
  span->event = event;
  span->depth = (uint16_t)calls->depth;
  span->is_open = 1;
  return ++calls->spans_used;
}

HARNESS_INLINE void harness_calls_close_span(HarnessCalls* calls, uint32_t place) {
  if (HARNESS_CALLS_SPANS == 0 || place == 0) return;
  calls->spans[place - 1].end = calls->stamp;
  calls->spans[place - 1].is_open = 0;
}

/* Returns whether it was a tail call. */
HARNESS_INLINE int harness_calls_pop(HarnessCalls* calls) {
  const HarnessFrame* const frame = &calls->frames[--calls->depth];
  --frame->function->activations;
  calls->wants_report |= frame->reports;
  if (frame->is_outermost) frame->edge->inclusive += calls->now;
  harness_calls_close_span(calls, frame->span);
  return frame->is_tail;
}

#endif
