/* The two counters of a PL310 level-2 cache, at HARNESS_PL310_BASE. They serve all cores, and stop
 * at their greatest value. */
#ifndef HARNESS_BACKENDS_PROBES_ARMV7_PL310_H
#define HARNESS_BACKENDS_PROBES_ARMV7_PL310_H

#include "../../../harness/core/bare_probe.h"

/* Counter 1 has the lower address in each pair. */
enum {
  HarnessL2Control = 0x100,
  HarnessL2CounterControl = 0x200,
  HarnessL2Configuration0 = 0x208,
  HarnessL2Value0 = 0x210,
  HarnessL2Enable = 1,
  HarnessL2ResetBoth = 6,
  HarnessL2FirstCounter = 32 /* in a slot, after the core's own */
};

typedef struct HarnessL2 {
  uintptr_t base;
  unsigned used;
} HarnessL2;

/* The event's code, or 0. */
HARNESS_LOCAL uint16_t harness_l2_code(const char* name) {
  static const char* const names[] = {"l2-castouts",   "l2-read-hits", "l2-reads",
                                      "l2-write-hits", "l2-writes",    NULL,
                                      "l2-fetch-hits", "l2-fetches"};
  for (uint16_t code = 1; code <= 8; ++code) {
    if (names[code - 1] != NULL && harness_is(names[code - 1], name)) return code;
  }
  return 0;
}

/* Returns the cause if it cannot be counted. No code is sure to reach the L2, so the self-test asks
 * only that the counter keeps its configuration and that the cache is on. */
HARNESS_LOCAL const char* harness_l2_add(HarnessL2* l2, uint16_t code, HarnessSlot* slot) {
  slot->native = "pl310/";
  slot->code = code;
  slot->traits = HarnessHasCode;
  if (l2->base == 0) return "pl310-unnamed";
  if (l2->used == 2) return kHarnessNoRoom;
  const uintptr_t configuration = l2->base + HarnessL2Configuration0 - 4 * l2->used;
  harness_store(l2->base + HarnessL2CounterControl, 0); /* the firmware may have left them on */
  harness_store(configuration, (uint32_t)code << 2);
  if (harness_load(configuration) != (uint32_t)code << 2) return "pl310-absent";
  if ((harness_load(l2->base + HarnessL2Control) & 1) == 0) return "pl310-off";
  slot->counter = (uint8_t)(HarnessL2FirstCounter + l2->used++);
  return NULL;
}

HARNESS_INLINE void harness_l2_resume(const HarnessL2* l2) {
  if (l2->used == 0) return;
  harness_store(l2->base + HarnessL2CounterControl, HarnessL2ResetBoth | HarnessL2Enable);
}

HARNESS_INLINE void harness_l2_pause(const HarnessL2* l2) {
  if (l2->used != 0) harness_store(l2->base + HarnessL2CounterControl, 0);
}

HARNESS_LOCAL unsigned harness_l2_count(const HarnessL2* l2, const HarnessSlot* slot,
                                        uint64_t* count) {
  const unsigned counter = slot->counter - (unsigned)HarnessL2FirstCounter;
  *count = harness_load(l2->base + HarnessL2Value0 - 4 * counter);
  return *count == UINT32_MAX ? HarnessSaturated : 0;
}

#endif
