/* The records of a report of calls; docs/reference/formats.md defines them. */
#ifndef HARNESS_RUNTIME_CALLS_REPORT_H
#define HARNESS_RUNTIME_CALLS_REPORT_H

#include "../../core/wire.h"
#include "stubs.h"

HARNESS_LOCAL void harness_calls_send_any(HarnessWire* wire, const char* key, uint64_t value) {
  if (value != 0) harness_wire_number(wire, key, value);
}

HARNESS_LOCAL void harness_calls_send_time(HarnessWire* wire, const char* key, HarnessTime time) {
  if (time > 0) harness_wire_number(wire, key, (uint64_t)time);
}

/* Leaves the line open, for what the platform knows. */
HARNESS_LOCAL void harness_calls_send_begin(HarnessWire* wire) {
  harness_wire_open(wire, "begin");
  harness_wire_number(wire, "probed", harness_calls_image[0]);
}

/* Likewise. */
HARNESS_LOCAL void harness_calls_send_clock(HarnessWire* wire, const char* name) {
  harness_wire_open(wire, "clock");
  harness_wire_text(wire, "name", name);
  harness_calls_send_time(wire, "callee_cost", harness_calls_cost[1][0]);
  harness_calls_send_time(wire, "caller_cost", harness_calls_cost[0][1]);
}

HARNESS_LOCAL void harness_calls_send_edge(HarnessWire* wire, const HarnessCalls* calls,
                                           const HarnessEdge* edge, uint32_t callee) {
  HarnessTime inclusive = edge->inclusive;
  for (uint32_t index = 0; index < calls->depth && index < HARNESS_CALLS_DEPTH; ++index) {
    if (calls->frames[index].edge == edge && calls->frames[index].is_outermost)
      inclusive += calls->now;
  }
  if (callee >= HARNESS_CALLS_FUNCTIONS || (edge->calls == 0 && inclusive == 0)) return;
  harness_wire_open(wire, "edge");
  if (edge->caller != 0) harness_wire_number(wire, "from", edge->caller - 1);
  harness_wire_number(wire, "to", callee);
  harness_wire_number(wire, "calls", edge->calls);
  harness_calls_send_any(wire, "nested", edge->nested);
  harness_calls_send_time(wire, "time", inclusive);
  harness_wire_close(wire);
}

HARNESS_LOCAL void harness_calls_send_spans(HarnessWire* wire, const HarnessCalls* calls,
                                            uint64_t now) {
  for (uint32_t index = 0; index < calls->spans_used; ++index) {
    const HarnessSpan* const span = &calls->spans[index];
    const int is_region = (span->event & HarnessCallsBegin) == HarnessCallsBegin;
    harness_wire_open(wire, "span");
    harness_wire_number(wire, is_region ? "region" : "function",
                        span->event >> HarnessCallsKindBits);
    harness_wire_number(wire, "depth", span->depth);
    harness_wire_number(wire, "start", span->start);
    harness_wire_number(wire, "end", span->is_open ? now : span->end);
    harness_wire_close(wire);
  }
}

/* The records after a `thread` are that thread's. `now` is when its open spans end. */
HARNESS_LOCAL void harness_calls_send_thread(HarnessWire* wire, const HarnessCalls* calls,
                                             uint32_t number, uint64_t now) {
  harness_wire_open(wire, "thread");
  harness_wire_number(wire, "number", number);
  harness_calls_send_any(wire, "deep", calls->deep_calls);
  harness_calls_send_any(wire, "edgeless", calls->edgeless_calls);
  harness_calls_send_any(wire, "strays", calls->strays);
  harness_calls_send_any(wire, "lost_spans", calls->lost_spans);
  /* A thread that is not in a probe now has a slice that nothing has ended. */
  const uint32_t depth = calls->depth;
  if (depth != 0 && calls->busy == 0)
    harness_wire_number(wire, "running",
                        (uint64_t)(calls->frames[depth - 1].function - calls->functions));
  harness_wire_close(wire);
  for (uint32_t index = 0; index < HARNESS_CALLS_FUNCTIONS; ++index) {
    const HarnessFunction* const function = &calls->functions[index];
    if (function->self > 0 || function->untimed != 0) {
      harness_wire_open(wire, "function");
      harness_wire_number(wire, "id", index);
      harness_calls_send_time(wire, "self", function->self);
      harness_calls_send_any(wire, "untimed", function->untimed);
      harness_wire_close(wire);
    }
    harness_calls_send_edge(wire, calls, &function->loose, index);
  }
  for (uint32_t index = 0; index < HARNESS_CALLS_EDGES; ++index) {
    const HarnessEdge* const edge = &calls->edges[index];
    if (edge->callee != 0) harness_calls_send_edge(wire, calls, edge, edge->callee - 1);
  }
  harness_calls_send_spans(wire, calls, now);
}

/* Four marks to a hexadecimal digit, the first in its lowest bit. Leaves the last line open. */
HARNESS_LOCAL void harness_calls_send_end(HarnessWire* wire) {
  enum { HarnessMarksInLine = 256 };
  const uint32_t count = HARNESS_CALLS_BLOCKS;
  for (uint32_t first = 0; first < count; first += HarnessMarksInLine) {
    harness_wire_open(wire, "blocks");
    harness_wire_number(wire, "first", first);
    harness_wire_key(wire, "ran");
    uint32_t digit = 0;
    for (uint32_t index = first; index < first + HarnessMarksInLine && index < count; ++index) {
      digit |= (uint32_t)(harness_calls_marks[index] & 1) << index % 4;
      if (index % 4 != 3 && index + 1 != count) continue;
      harness_wire_hex(wire, digit, 1);
      digit = 0;
    }
    harness_wire_close(wire);
  }
  harness_wire_open(wire, "end");
}

#endif
