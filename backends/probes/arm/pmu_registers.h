/* The registers that the PMUs of ARMv7-A/R, ARMv8-A and Armv8.1-M have in common. Each architecture
 * reaches them in its own way. */
#ifndef HARNESS_BACKENDS_PROBES_ARM_PMU_REGISTERS_H
#define HARNESS_BACKENDS_PROBES_ARM_PMU_REGISTERS_H

#include "../../../harness/core/bare_probe.h"

typedef enum HarnessPmuRegister {
  HarnessPmuControl,
  HarnessPmuEnableSet,
  HarnessPmuEnableClear,
  HarnessPmuOverflows, /* a 1 clears a flag */
  HarnessPmuInterruptSet,
  HarnessPmuInterruptClear,
  HarnessPmuCycles,
  HarnessPmuType, /* these two are of the counter that is named */
  HarnessPmuCount
} HarnessPmuRegister;

enum {
  HarnessPmuEnable = 1 << 0,
  HarnessPmuResetEvents = 1 << 1,
  HarnessPmuResetCycles = 1 << 2,
  HarnessPmuDivide = 1 << 3,
  HarnessPmuStopCycles = 1 << 5, /* DP: where events are prohibited */
  HarnessPmuLongCycles = 1 << 6,
  HarnessPmuCycleSettings = HarnessPmuDivide | HarnessPmuStopCycles | HarnessPmuLongCycles,
  HarnessPmuDivisor = 64,
  HarnessPmuCountAtEl2 = 1 << 27, /* NSH, in a type register */
  HarnessPmuCycleCounter = 31
};

enum {
  HarnessEventInstructions = 0x08,
  HarnessEventCycles = 0x11,
  HarnessEventPredictable = 0x12, /* branches */
  HarnessEventChain = 0x1e,
  HarnessCommonEvents = 0x40 /* codes below this mean the same on every core */
};

/* What a core counts in place of a common event. */
typedef struct HarnessSubstitute {
  const char* name;
  uint8_t code;
  uint8_t traits;
} HarnessSubstitute;

typedef struct HarnessPmu {
  /* The architecture's probe sets these. */
  uint32_t common[2];                   /* a bit for each common event that the core has */
  const HarnessSubstitute* substitutes; /* null, or ended by a null name */
  const char* absence;                  /* the cause, if the PMU must not be touched */
  const char* stoppage;                 /* the likely cause if only the cycle counter runs */
  uint32_t filter;                      /* added to each event's code */
  unsigned counters;
  int has_long_cycles; /* the cycle counter has 64 bits */

  uint64_t first_cycle; /* the cycle counter at the resume, and at the pause */
  uint64_t last_cycle;
  uint32_t control; /* writing it zeroes the counters that are harness's */
  uint32_t old_control;
  uint32_t old_enabled;
  uint32_t old_interrupts;
  uint32_t taken; /* a bit for each counter that is harness's */
  uint32_t used;  /* and for each that has an event */
  unsigned next;
} HarnessPmu;

#endif
