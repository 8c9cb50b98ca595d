/* The events of each ARMv7 core. They are found by MIDR, as not every core can list its own. */
#ifndef HARNESS_BACKENDS_PROBES_ARMV7_CORES_H
#define HARNESS_BACKENDS_PROBES_ARMV7_CORES_H

#include "../arm/pmu_registers.h"

/* 0x68 counts instructions as they leave register renaming, mispredicted ones too. */
static const HarnessSubstitute kHarnessA9Events[] = {
    {"instructions", 0x68, HarnessApproximate},
    {"stalled-cycles-frontend", 0x60, 0},
    {"stalled-cycles-backend", 0x66, 0},
    {NULL, 0, 0},
};

/* 0x76 counts branches that are executed speculatively. */
static const HarnessSubstitute kHarnessA15Events[] = {
    {"branches", 0x76, HarnessApproximate}, {"L1-dcache-loads", 0x40, 0},
    {"L1-dcache-load-misses", 0x42, 0},     {"LLC-loads", 0x50, 0},
    {"LLC-load-misses", 0x52, 0},           {NULL, 0, 0},
};

typedef struct HarnessCore {
  uint32_t part;   /* MIDR's implementer and part */
  uint32_t common; /* a bit for each event below 0x20 */
  const HarnessSubstitute* substitutes;
} HarnessCore;

#define HARNESS_MIDR_PART 0xff00fff0U
#define HARNESS_EVENTS_TO(last) (UINT32_MAX >> (31 - (last)))

static const HarnessCore kHarnessCores[] = {
    /* Cortex-A9: no 0x08 or 0x0e */
    {0x4100c090, HARNESS_EVENTS_TO(0x12) & ~0x4100U, kHarnessA9Events},
    /* Cortex-A7: no 0x1a to 0x1c */
    {0x4100c070, HARNESS_EVENTS_TO(0x1d) & ~0x1c000000U, NULL},
    /* Cortex-A15: no 0x06, 0x07 or 0x0c to 0x0f */
    {0x4100c0f0, HARNESS_EVENTS_TO(0x1d) & ~0xf0c0U, kHarnessA15Events},
    /* Cortex-R5: no TLB, so no 0x02 or 0x05 */
    {0x4100c150, HARNESS_EVENTS_TO(0x12) & ~0x24U, NULL},
    /* Any other: the events that every PMU has, and the two that the self-test proves */
    {0, 0x71119, NULL},
};

HARNESS_LOCAL const HarnessCore* harness_core_of(uint32_t midr) {
  const HarnessCore* core = kHarnessCores;
  while (core->part != 0 && core->part != (midr & HARNESS_MIDR_PART)) ++core;
  return core;
}

#endif
