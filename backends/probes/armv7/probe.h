/* The probe for ARMv7-A and ARMv7-R on bare metal: the core's PMU, and a PL310 if there is one. */
#ifndef HARNESS_BACKENDS_PROBES_ARMV7_PROBE_H
#define HARNESS_BACKENDS_PROBES_ARMV7_PROBE_H

#include "cores.h"
#include "cp15.h"
#include "pl310.h"

/* The driver comes after the registers that it uses. */
#include "../arm/pmu.h"

#define HARNESS_PROBE_NAME "armv7"
#define HARNESS_PROBE_EVENTS "instructions,cycles,cache-misses,branch-misses"

#ifndef HARNESS_PL310_BASE
#define HARNESS_PL310_BASE 0
#endif

enum { HarnessModeMask = 0x1f, HarnessModeUser = 0x10, HarnessModeHyp = 0x1a };

typedef struct HarnessProbe {
  HarnessPmu pmu;
  HarnessL2 l2;
  uint32_t midr;
} HarnessProbe;

HARNESS_INLINE uint32_t harness_mode(void) {
  uint32_t status;
  HARNESS_READ_CPSR(status);
  return status & HarnessModeMask;
}

/* In User mode the PMU's registers are undefined, and masking interrupts does nothing. */
#define HARNESS_PROBE_MAY_RUN() (harness_mode() != HarnessModeUser)

HARNESS_LOCAL void harness_probe_open(HarnessProbe* probe) {
  HarnessPmu* const pmu = &probe->pmu;
  uint32_t debug_features;
  HARNESS_MRC(0, 0, 0, probe->midr);
  HARNESS_MRC(0, 1, 2, debug_features);
  const uint32_t version = debug_features >> 24 & 15; /* 0 does not say; 15 is none */
  if (version == 15) {
    pmu->absence = "no-pmu";
    return;
  }
  const HarnessCore* const core = harness_core_of(probe->midr);
  pmu->common[0] = core->common;
  pmu->substitutes = core->substitutes;
  pmu->stoppage = "stopped-niden";
  harness_pmu_open(pmu);
  pmu->counters = pmu->old_control >> 11 & 31;
  /* Version 2 brought filters, and the cycle counter's has no defined value at reset. */
  if (version >= 2) {
    if (harness_mode() == HarnessModeHyp) pmu->filter = HarnessPmuCountAtEl2;
    if (!harness_pmu_spares_cycles(pmu)) {
      harness_pmu_set(HarnessPmuType, HarnessPmuCycleCounter, pmu->filter);
    }
  }
  probe->l2.base = HARNESS_PL310_BASE;
}

HARNESS_LOCAL void harness_probe_add(HarnessProbe* probe, const char* name, HarnessSlot* slot) {
  const uint16_t code = harness_l2_code(name);
  if (code != 0 && probe->pmu.absence == NULL) {
    slot->cause = harness_l2_add(&probe->l2, code, slot);
  } else {
    harness_pmu_add(&probe->pmu, name, slot);
  }
}

HARNESS_INLINE void harness_probe_resume(HarnessProbe* probe) {
  harness_l2_resume(&probe->l2);
  harness_pmu_resume(&probe->pmu);
}

HARNESS_INLINE void harness_probe_pause(HarnessProbe* probe) {
  harness_pmu_pause(&probe->pmu);
  harness_l2_pause(&probe->l2);
}

HARNESS_LOCAL unsigned harness_probe_count(HarnessProbe* probe, const HarnessSlot* slot,
                                           uint64_t* count) {
  return slot->counter >= HarnessL2FirstCounter ? harness_l2_count(&probe->l2, slot, count)
                                                : harness_pmu_count(&probe->pmu, slot, count);
}

HARNESS_LOCAL void harness_probe_close(HarnessProbe* probe) {
  harness_l2_pause(&probe->l2);
  harness_pmu_close(&probe->pmu);
}

HARNESS_INLINE uint32_t harness_probe_cpu(const HarnessProbe* probe) { return probe->midr; }

#endif
