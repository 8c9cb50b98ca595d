/* Gives each slice between two events to the function that was running, and follows the calls.
 * Return addresses are never changed, so a call that longjmp or an exception has left is known by
 * the stack pointer. */
#ifndef HARNESS_RUNTIME_CALLS_RECORDER_H
#define HARNESS_RUNTIME_CALLS_RECORDER_H

#include "coroutines.h"
#include "frames.h"

HARNESS_INLINE void harness_calls_drop_from(HarnessCalls* calls, uintptr_t stack) {
  /* Above the outermost call lies another stack, such as one for signals or interrupts. */
  if (calls->depth == 0 || stack > calls->frames[0].stack) return;
  while (calls->depth != 0 && calls->frames[calls->depth - 1].stack <= stack) {
    harness_calls_pop(calls);
  }
}

HARNESS_INLINE HarnessEdge* harness_calls_edge(HarnessCalls* calls, HarnessFunction* callee) {
  if (calls->depth == 0) return &callee->loose;
  const uint32_t from = calls->frames[calls->depth - 1].function->loose.callee;
  const uint32_t to = callee->loose.callee;
  for (uint32_t place = (from * 0x9e3779b1U >> 12) + to * 3;; ++place) {
    HarnessEdge* const edge = &calls->edges[place % HARNESS_CALLS_EDGES];
    if (HARNESS_LIKELY(edge->callee == to && edge->caller == from)) return edge;
    if (edge->callee != 0) continue;
    if (calls->edges_used >= HARNESS_CALLS_EDGES / 4 * 3) break;
    ++calls->edges_used;
    edge->caller = from;
    edge->callee = to;
    return edge;
  }
  ++calls->edgeless_calls;
  return &callee->loose;
}

HARNESS_INLINE void harness_calls_only_count(HarnessCalls* calls, uint32_t number) {
  ++calls->functions[number].loose.calls;
  calls->functions[number].untimed = 1;
}

HARNESS_INLINE void harness_calls_enter(HarnessCalls* calls, uint32_t event, uintptr_t stack) {
  const uint32_t number = event >> HarnessCallsKindBits;
  int is_tail = (event & 1) != 0;
  if (calls->too_deep != 0 && stack + !is_tail > calls->too_deep_at) calls->too_deep = 0;
  if (calls->too_deep == 0) harness_calls_drop_from(calls, stack - (uintptr_t)is_tail);
  if (calls->too_deep != 0 || calls->depth == HARNESS_CALLS_DEPTH) {
    if (calls->too_deep == 0) calls->too_deep_at = stack;
    calls->too_deep += (uint32_t)(!is_tail || calls->too_deep == 0);
    ++calls->deep_calls;
    harness_calls_only_count(calls, number);
    return;
  }
  HarnessFunction* const function = &calls->functions[number];
  function->loose.callee = number + 1;
  HarnessEdge* const edge = harness_calls_edge(calls, function);
  if (is_tail) {
    const HarnessFrame* const top = calls->depth != 0 ? &calls->frames[calls->depth - 1] : NULL;
    is_tail = top != NULL && top->stack == stack;
    /* A loop of tail calls must not grow the stack. */
    if (is_tail && top->is_tail && !top->is_outermost) harness_calls_pop(calls);
  }
  HarnessFrame* const frame = &calls->frames[calls->depth];
  frame->function = function;
  frame->edge = edge;
  frame->stack = stack;
  frame->span = harness_calls_open_span(calls, event);
  frame->is_tail = (uint8_t)is_tail;
  frame->reports = 0;
  frame->is_outermost = function->activations++ == 0;
  ++edge->calls;
  if (frame->is_outermost) {
    edge->inclusive -= calls->now;
  } else {
    ++edge->nested;
  }
  ++calls->depth;
}

enum { HarnessLargestStack = 8 << 20 };

/* ARM returns by popping, so `stack` may be below that of the entry. */
HARNESS_INLINE void harness_calls_exit(HarnessCalls* calls, uint32_t number, uintptr_t stack) {
  if (calls->too_deep != 0 && stack <= calls->too_deep_at) {
    --calls->too_deep;
    return;
  }
  calls->too_deep = 0;
  const HarnessFunction* const function = &calls->functions[number];
  while (function->activations != 0 && calls->depth != 0) {
    const HarnessFrame* const top = &calls->frames[calls->depth - 1];
    if (HARNESS_LIKELY(top->function == function && top->stack >= stack)) {
      while (harness_calls_pop(calls)) {
      }
      return;
    }
    /* It has not ended, but is another task's. */
    if (stack - top->stack > HarnessLargestStack) ++calls->strays;
    harness_calls_pop(calls);
  }
}

HARNESS_INLINE void harness_calls_mark_region(HarnessCalls* calls, uint32_t event) {
  if ((event & 1) == 0) {
    if (calls->open_regions == HarnessMaxOpenRegions) return;
    calls->region_spans[calls->open_regions++] = harness_calls_open_span(calls, event);
    return;
  }
  for (uint32_t index = calls->open_regions; index-- > 0;) {
    const uint32_t place = calls->region_spans[index];
    if (place != 0 && calls->spans[place - 1].event != event - 1) continue;
    harness_calls_close_span(calls, place);
    calls->region_spans[index] = calls->region_spans[--calls->open_regions];
    return;
  }
}

/* While the runtime calibrates, the slices of each kind are added up here. */
static struct {
  uint64_t ticks[2][2];
  int is_on;
} harness_calls_trial_sums;

/* `ticks` is the slice that `event` ends. */
HARNESS_INLINE void harness_calls_record(HarnessCalls* calls, uint32_t event, uintptr_t stack,
                                         uint64_t ticks) {
  const uint32_t kind = event & ((1U << HarnessCallsKindBits) - 1);
  const uint32_t is_entry = kind <= HarnessCallsTailEnter;
  if (HARNESS_LIKELY(calls->depth != 0)) {
    const HarnessTime slice =
        (HarnessTime)(ticks << HarnessTimeShift) - harness_calls_cost[calls->was_entry][is_entry];
    calls->frames[calls->depth - 1].function->self += slice;
    calls->now += slice;
    if (harness_calls_trial_sums.is_on)
      harness_calls_trial_sums.ticks[calls->was_entry][is_entry] += ticks;
  }
  calls->was_entry = is_entry;
  if (is_entry) {
    harness_calls_enter(calls, event, stack);
  } else if (HARNESS_LIKELY(kind == HarnessCallsExit)) {
    harness_calls_exit(calls, event >> HarnessCallsKindBits, stack);
#if HARNESS_CALLS_PARKED != 0
  } else if (event == HarnessCallsSuspend) {
    harness_calls_suspend(calls, stack);
  } else if (event == HarnessCallsContinue) {
    harness_calls_continue(calls, stack);
#endif
  } else if (kind == HarnessCallsResume) {
    if (stack >= calls->too_deep_at) calls->too_deep = 0;
    if (calls->too_deep == 0) harness_calls_drop_from(calls, stack);
  } else if (event == HarnessCallsReportLater && calls->depth != 0 && calls->too_deep == 0) {
    calls->frames[calls->depth - 1].reports = 1;
  } else if (kind == HarnessCallsReport) {
    calls->wants_report = 1;
  } else if (kind >= HarnessCallsBegin && HARNESS_CALLS_SPANS != 0) {
    harness_calls_mark_region(calls, event);
  }
}

/* Forgets all figures. The calls that are under way go on, as in the child of a fork. */
HARNESS_LOCAL void harness_calls_forget(HarnessCalls* calls) {
  for (uint32_t index = 0; index < HARNESS_CALLS_FUNCTIONS + HarnessCallsTrials; ++index) {
    HarnessFunction* const function = &calls->functions[index];
    if (function->loose.callee == 0 && function->untimed == 0) continue;
    function->self = 0;
    function->untimed = 0;
    harness_zero(&function->loose, offsetof(HarnessEdge, caller));
  }
  for (uint32_t index = 0; index < HARNESS_CALLS_EDGES; ++index) {
    if (calls->edges[index].callee != 0)
      harness_zero(&calls->edges[index], offsetof(HarnessEdge, caller));
  }
  for (uint32_t index = 0; index < calls->depth; ++index) calls->frames[index].span = 0;
  calls->now = 0;
  calls->spans_used = calls->open_regions = 0;
  calls->lost_spans = calls->deep_calls = calls->edgeless_calls = calls->strays = 0;
}

#endif
