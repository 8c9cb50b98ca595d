/* The process's figures as records of the wire format. */
#ifndef HARNESS_RUNTIME_LINUX_RECORDS_H
#define HARNESS_RUNTIME_LINUX_RECORDS_H

#include "../../core/wire.h"
#include "process.h"

#if defined(__x86_64__)
#define HARNESS_TARGET "x86_64"
#elif defined(__aarch64__)
#define HARNESS_TARGET "aarch64"
#elif defined(__arm__)
#define HARNESS_TARGET "armv7"
#elif defined(__riscv) && __riscv_xlen == 64
#define HARNESS_TARGET "riscv64"
#else
#define HARNESS_TARGET NULL
#endif

HARNESS_LOCAL void harness_send_event(HarnessWire* wire, const HarnessProcess* process,
                                      unsigned index) {
  const HarnessEvent* const event = &process->list.events[index];
  harness_wire_open(wire, "event");
  harness_wire_number(wire, "id", index);
  harness_wire_text(wire, "name", event->name);
  harness_wire_text(wire, "source", event->reason == NULL ? "measured" : "unavailable");
  harness_wire_text(wire, "unit", event->unit);
  harness_wire_text(wire, "native", event->native);
  if (event->is_inflated) harness_wire_text(wire, "bound", "upper");
  harness_wire_text(wire, "note", event->note);
  harness_wire_text(wire, "reason", event->reason);
  harness_wire_text(wire, "remedy", event->remedy);
  harness_wire_close(wire);
}

HARNESS_LOCAL void harness_send_region(HarnessWire* wire, const HarnessProcess* process,
                                       uint32_t index) {
  const HarnessEntry* const entry = &process->entries[index];
  const HarnessSummary* const summary = &entry->summary;
  harness_wire_open(wire, "region");
  harness_wire_number(wire, "id", index);
  harness_wire_text(wire, "name", entry->name);
  harness_wire_number(wire, "calls", summary->calls);
  harness_wire_number(wire, "outermost", summary->outermost);
  harness_wire_number(wire, "threads", summary->threads);
  if (summary->items != 0) harness_wire_number(wire, "items", summary->items);
  if (summary->items != 0 && summary->item_calls != summary->calls) {
    harness_wire_number(wire, "item_calls", summary->item_calls);
  }
  if (summary->strays != 0) harness_wire_number(wire, "strays", summary->strays);
  if (summary->unclosed != 0) harness_wire_number(wire, "unclosed", summary->unclosed);
  if (summary->was_offloaded) harness_wire_number(wire, "handed_off", 1);
  harness_wire_close(wire);

  for (unsigned event = 0; event < process->list.count; ++event) {
    if (!harness_has_figures(process, entry, event)) continue;
    const HarnessFigures* const figures = &entry->figures[event];
    harness_wire_open(wire, "count");
    harness_wire_number(wire, "region", index);
    harness_wire_number(wire, "event", event);
    harness_wire_number(wire, "total", figures->total);
    harness_wire_number(wire, "raw", figures->raw);
    harness_wire_number(wire, "min", figures->min);
    harness_wire_number(wire, "max", figures->max);
    if (harness_is_partial(process, entry, event)) harness_wire_text(wire, "bound", "lower");
    harness_wire_close(wire);
  }
}

/* Leaves the line open. */
HARNESS_LOCAL void harness_send_begin(HarnessWire* wire, const HarnessProcess* process) {
  harness_wire_open(wire, "begin");
  if (process->runner.engine == HarnessNoEngine) harness_wire_number(wire, "run", process->run);
  harness_wire_text(wire, "program", program_invocation_short_name);
  harness_wire_text(wire, "target", HARNESS_TARGET);
}

/* `status` is negative if it is not known. */
HARNESS_LOCAL void harness_send_records(HarnessWire* wire, const HarnessProcess* process,
                                        int status) {
  harness_send_begin(wire, process);
  harness_wire_text(wire, "probe", process->list.count != 0 ? process->probe_name : NULL);
  harness_wire_close(wire);
  for (unsigned index = 0; index < process->list.count; ++index) {
    harness_send_event(wire, process, index);
  }
  for (uint32_t index = 0; index < process->entry_count; ++index) {
    if (harness_was_used(&process->entries[index])) harness_send_region(wire, process, index);
  }
  harness_wire_open(wire, "end");
  if (process->dropped + process->lost_threads != 0) {
    harness_wire_number(wire, "dropped", process->dropped + process->lost_threads);
    harness_wire_text(wire, "first", process->dropped_name);
  }
  if (status >= 0) harness_wire_number(wire, "exit", (uint64_t)status);
  harness_wire_close(wire);
}

#endif
