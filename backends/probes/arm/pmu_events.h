/* perf's names for the common events of ARM's PMUs. */
#ifndef HARNESS_BACKENDS_PROBES_ARM_PMU_EVENTS_H
#define HARNESS_BACKENDS_PROBES_ARM_PMU_EVENTS_H

#include "pmu_registers.h"

typedef struct HarnessCommonEvent {
  const char* name;
  uint8_t code;
  uint8_t second_best;
} HarnessCommonEvent;

static const HarnessCommonEvent kHarnessCommonEvents[] = {
    {"instructions", 0x08, 0x08},
    {"cycles", 0x11, 0x11},
    {"branches", 0x21, 0x0c},
    {"branch-misses", 0x22, 0x10},
    {"cache-references", 0x04, 0x04},
    {"cache-misses", 0x03, 0x03},
    {"L1-dcache-loads", 0x04, 0x04},
    {"L1-dcache-load-misses", 0x03, 0x03},
    {"L1-icache-loads", 0x14, 0x14},
    {"L1-icache-load-misses", 0x01, 0x01},
    {"LLC-loads", 0x36, 0x16},
    {"LLC-load-misses", 0x37, 0x17},
    {"dTLB-load-misses", 0x05, 0x05},
    {"iTLB-load-misses", 0x02, 0x02},
    {"stalled-cycles-frontend", 0x23, 0x23},
    {"stalled-cycles-backend", 0x24, 0x24},
    {NULL, 0, 0},
};

HARNESS_LOCAL int harness_pmu_has(const HarnessPmu* pmu, unsigned code) {
  return code >= HarnessCommonEvents || code == HarnessEventCycles ||
         (pmu->common[code >> 5] >> (code & 31) & 1) != 0;
}

/* The code of a name such as "r68", or -1. */
HARNESS_LOCAL int32_t harness_raw_code(const char* name) {
  int32_t code = 0;
  if (*name++ != 'r' || *name == '\0') return -1;
  for (; *name != '\0'; ++name) {
    const int letter = *name | 0x20;
    const int is_digit = *name >= '0' && *name <= '9';
    if (code > 0xfff || (!is_digit && (letter < 'a' || letter > 'f'))) return -1;
    code = code << 4 | (is_digit ? *name - '0' : letter - 'a' + 10);
  }
  return code;
}

/* Sets the slot's code and traits. Returns the cause if the core has no such event. */
HARNESS_LOCAL const char* harness_pmu_look_up(const HarnessPmu* pmu, const char* name,
                                              HarnessSlot* slot) {
  int32_t code = harness_raw_code(name);
  uint8_t traits = 0;
  for (const HarnessCommonEvent* row = kHarnessCommonEvents; row->name != NULL; ++row) {
    if (!harness_is(row->name, name)) continue;
    code = harness_pmu_has(pmu, row->code) ? row->code : row->second_best;
  }
  for (const HarnessSubstitute* row = pmu->substitutes; row != NULL && row->name != NULL; ++row) {
    if (!harness_is(row->name, name)) continue;
    code = row->code;
    traits = row->traits;
  }
  if (code < 0) return "unknown";
  slot->native = "r";
  slot->code = (uint16_t)code;
  slot->traits = traits | HarnessHasCode;
  if ((uint32_t)code > HARNESS_PMU_LAST_CODE) return "absent";
  return harness_pmu_has(pmu, slot->code) ? NULL : "absent";
}

#endif
