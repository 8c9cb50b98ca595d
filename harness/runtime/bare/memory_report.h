/* The use of stacks and heap as records of the wire format. */
#ifndef HARNESS_RUNTIME_BARE_MEMORY_REPORT_H
#define HARNESS_RUNTIME_BARE_MEMORY_REPORT_H

#include "../../core/wire.h"
#include "heap.h"
#include "stack.h"

#ifdef HARNESS_WRAP_MALLOC
#include "malloc_wrappers.h"
#endif

HARNESS_LOCAL void harness_send_nonzero(HarnessWire* wire, const char* key, size_t value) {
  if (value != 0) harness_wire_number(wire, key, value);
}

/* Keys of a region's record. */
HARNESS_LOCAL void harness_send_depth(HarnessWire* wire, const HarnessBareRegion* region) {
  harness_send_nonzero(wire, "stack_peak", region->stack_peak);
  harness_send_nonzero(wire, "stack_full", region->stack_was_full);
  if (!region->stack_was_unknown) return;
  harness_wire_text(wire, "stack_cause",
                    harness_stacks.all[0].top != 0 ? "stack-other" : "stack-unknown");
}

/* Before a report, whose frames must not leave a mark. Interrupts are held off. */
HARNESS_LOCAL void harness_read_all_marks(void) {
  for (unsigned place = 0; place < HARNESS_MAX_STACKS; ++place) {
    if (harness_stacks.all[place].peak != 0) harness_read_mark(&harness_stacks.all[place]);
  }
}

HARNESS_LOCAL void harness_send_stack(HarnessWire* wire, const HarnessStack* stack) {
  const int is_main = stack == harness_stacks.all;
  if (!is_main && stack->top == 0) return;
  harness_wire_open(wire, "stack");
  harness_wire_text(wire, "name", stack->name);
  harness_send_nonzero(wire, "size", harness_stack_size(stack));
  if (stack->top == 0) {
    harness_wire_text(wire, "cause", "stack-unknown");
  } else if (stack->peak == 0) {
    harness_wire_text(wire, "cause", "stack-unpainted");
  } else {
    harness_wire_number(wire, "peak", stack->peak);
  }
  if (is_main) harness_send_nonzero(wire, "own", harness_stacks.own);
  harness_wire_close(wire);
}

HARNESS_LOCAL void harness_send_heap(HarnessWire* wire) {
  HarnessHeapUse use;
  uintptr_t key;
  HARNESS_LOCK(key);
  harness_copy_bytes(&use, &harness_heap, sizeof use);
  HARNESS_UNLOCK(key);
  harness_wire_open(wire, "heap");
#ifdef HARNESS_WRAP_MALLOC
  const int is_hooked = 1;
  harness_require_wrappers();
  harness_send_nonzero(wire, "size", harness_heap_reserved());
  harness_send_nonzero(
      wire, "minimum",
      harness_heap_reserved() == (uintptr_t)harness_stm32_heap_size ? harness_heap_reserved() : 0);
  harness_send_nonzero(wire, "span", use.highest - use.lowest);
#else
  const int is_hooked = use.allocations != 0 || use.failed != 0;
#endif
  if (is_hooked) {
    harness_wire_number(wire, "peak", use.peak);
    harness_wire_number(wire, "allocations", use.allocations);
    harness_wire_number(wire, "unfreed", use.live);
    harness_send_nonzero(wire, "failed", use.failed);
    harness_send_nonzero(wire, "untracked", use.untracked);
  } else {
    harness_wire_text(wire, "cause", "heap-unhooked");
  }
  harness_wire_close(wire);
}

HARNESS_LOCAL void harness_send_memory(HarnessWire* wire) {
  for (unsigned place = 0; place < HARNESS_MAX_STACKS; ++place) {
    harness_send_stack(wire, &harness_stacks.all[place]);
  }
  harness_send_heap(wire);
}

#endif
