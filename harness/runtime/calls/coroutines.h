/* Follows a thread from one stack to another.
 *
 * A coroutine's calls lie on those of whatever switched to it. A frame marks each switch. It
 * belongs to the function below it, and nothing is taken to have returned past it. When the thread
 * comes back to a mark, the calls above it are parked, and take no time until they go on. */
#ifndef HARNESS_RUNTIME_CALLS_COROUTINES_H
#define HARNESS_RUNTIME_CALLS_COROUTINES_H

#include "frames.h"

#if HARNESS_CALLS_PARKED != 0

HARNESS_INLINE int harness_is_switch(const HarnessFrame* frame) {
  return frame->stack == UINTPTR_MAX;
}

/* The count of frames up to and with the newest mark at `stack`; 0 if there is none. */
HARNESS_LOCAL uint32_t harness_find_switch(const HarnessFrame* frames, uint32_t count,
                                           uintptr_t stack) {
  while (count != 0 &&
         !(harness_is_switch(&frames[count - 1]) && frames[count - 1].suspended_at == stack))
    --count;
  return count;
}

/* By words, since an assignment might become a call of memcpy. */
HARNESS_LOCAL void harness_copy_frames(HarnessFrame* to, const HarnessFrame* from, uint32_t count) {
  typedef uintptr_t __attribute__((may_alias)) HarnessWord;
  for (size_t index = 0; index < count * (sizeof *to / sizeof(HarnessWord)); ++index)
    ((volatile HarnessWord*)to)[index] = ((const HarnessWord*)from)[index];
}

HARNESS_LOCAL void harness_forget_parked(HarnessCalls* calls, uint32_t first, uint32_t end) {
  harness_copy_frames(&calls->parked[first], &calls->parked[end], calls->parked_used - end);
  calls->parked_used -= end - first;
}

HARNESS_LOCAL void harness_calls_suspend(HarnessCalls* calls, uintptr_t stack) {
  if (calls->too_deep != 0 || calls->depth == HARNESS_CALLS_DEPTH) return;
  HarnessFrame* const frame = &calls->frames[calls->depth];
  /* With no call under way, one of the trials stands in: no report has those. */
  frame->function =
      calls->depth != 0 ? frame[-1].function : &calls->functions[HARNESS_CALLS_FUNCTIONS];
  frame->suspended_at = stack;
  frame->stack = UINTPTR_MAX;
  frame->span = 0;
  frame->is_tail = frame->is_outermost = frame->reports = 0;
  ++frame->function->activations;
  ++calls->depth;
}

/* Calls above the last mark are those of a coroutine that has ended. */
HARNESS_LOCAL void harness_park_above(HarnessCalls* calls, uint32_t depth) {
  while (calls->depth > depth && !harness_is_switch(&calls->frames[calls->depth - 1]))
    harness_calls_pop(calls);
  const uint32_t count = calls->depth - depth;
  /* The oldest make room. If they do go on, they are strays. */
  uint32_t dropped = 0;
  while (calls->parked_used - dropped + count > HARNESS_CALLS_PARKED) {
    while (!harness_is_switch(&calls->parked[dropped++])) {
    }
  }
  if (dropped != 0) harness_forget_parked(calls, 0, dropped);
  harness_copy_frames(&calls->parked[calls->parked_used], &calls->frames[depth], count);
  calls->parked_used += count;
  const uint32_t wants_report = calls->wants_report;
  while (calls->depth > depth) harness_calls_pop(calls);
  calls->wants_report = wants_report;
}

/* Puts back a coroutine's calls, without its mark, which is the frame before `end`. */
HARNESS_LOCAL void harness_unpark(HarnessCalls* calls, uint32_t end) {
  uint32_t first = end - 1;
  while (first != 0 && !harness_is_switch(&calls->parked[first - 1])) --first;
  for (uint32_t index = first; index + 1 < end; ++index) {
    if (calls->depth == HARNESS_CALLS_DEPTH) {
      ++calls->strays;
      break;
    }
    HarnessFrame* const frame = &calls->frames[calls->depth];
    harness_copy_frames(frame, &calls->parked[index], 1);
    frame->span = harness_calls_open_span(calls, (uint32_t)(frame->function - calls->functions)
                                                     << HarnessCallsKindBits);
    frame->is_outermost = frame->function->activations++ == 0;
    if (frame->is_outermost) frame->edge->inclusive -= calls->now;
    ++calls->depth;
  }
  harness_forget_parked(calls, first, end);
}

HARNESS_LOCAL void harness_calls_continue(HarnessCalls* calls, uintptr_t stack) {
  calls->too_deep = 0;
  const uint32_t live = harness_find_switch(calls->frames, calls->depth, stack);
  const uint32_t parked =
      live == 0 ? harness_find_switch(calls->parked, calls->parked_used, stack) : 0;
  if (live != 0) {
    harness_park_above(calls, live);
    harness_calls_pop(calls);
  } else if (parked != 0) {
    harness_unpark(calls, parked);
  } else {
    ++calls->strays;
  }
}

#endif

#endif
