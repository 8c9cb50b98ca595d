/* The probe for AArch64 on bare metal: PMUv3, at EL1, EL2 or EL3. */
#ifndef HARNESS_BACKENDS_PROBES_ARMV8_PROBE_H
#define HARNESS_BACKENDS_PROBES_ARMV8_PROBE_H

#include "system_registers.h"

/* It builds on those. */
#include "../arm/pmu.h"

#define HARNESS_PROBE_NAME "armv8"
#define HARNESS_PROBE_EVENTS "instructions,cycles,cache-misses,branch-misses"
#define HARNESS_PROBE_PAIRS_COUNTERS

/* MDCR_EL3: SPME allows events in Secure state; SCCD, MCCD and MPMX forbid counting. */
#define HARNESS_EL3_ALLOWS ((uint64_t)1 << 17)
#define HARNESS_EL3_FORBIDS ((uint64_t)1 << 23 | (uint64_t)1 << 34 | (uint64_t)1 << 35)
/* MDCR_EL2: HPMD and HCCD. */
#define HARNESS_EL2_FORBIDS ((uint64_t)1 << 17 | (uint64_t)1 << 23)
/* MDCR_EL2.HPMN: the counters from this one on do not obey PMCR_EL0.E. */
#define HARNESS_EL2_FIRST_RESERVED ((uint64_t)31)

typedef struct HarnessProbe {
  HarnessPmu pmu;
  uint64_t level;
  uint64_t old_el3_control;
  uint64_t old_el2_control;
  int reaches_el2;
} HarnessProbe;

HARNESS_LOCAL void harness_probe_open(HarnessProbe* probe) {
  HarnessPmu* const pmu = &probe->pmu;
  uint64_t value;
  HARNESS_MRS(id_aa64dfr0_el1, value);
  const uint64_t version = value >> 8 & 15; /* 15 is a PMU of the vendor's own design */
  if (version == 0 || version == 15) {
    pmu->absence = "no-pmu";
    return;
  }
  HARNESS_MRS(currentel, value);
  probe->level = value >> 2 & 3;
  if (probe->level == 3) {
    HARNESS_MRS(mdcr_el3, probe->old_el3_control);
    HARNESS_MSR(mdcr_el3, (probe->old_el3_control | HARNESS_EL3_ALLOWS) & ~HARNESS_EL3_FORBIDS);
  }
  HARNESS_MRS(pmcr_el0, value);
  pmu->counters = value >> 11 & 31;
  HARNESS_MRS(id_aa64pfr0_el1, value);
  probe->reaches_el2 = probe->level >= 2 && (value >> 8 & 15) != 0;
  if (probe->reaches_el2) {
    HARNESS_MRS(mdcr_el2, probe->old_el2_control);
    value = probe->old_el2_control & ~(HARNESS_EL2_FORBIDS | HARNESS_EL2_FIRST_RESERVED);
    HARNESS_MSR(mdcr_el2, value | pmu->counters);
  }
  HARNESS_MRS(pmceid0_el0, value);
  pmu->common[0] = (uint32_t)value;
  HARNESS_MRS(pmceid1_el0, value);
  pmu->common[1] = (uint32_t)value;
  pmu->stoppage = "stopped-spme";
  pmu->has_long_cycles = 1;
  pmu->filter = probe->level >= 2 ? HarnessPmuCountAtEl2 : 0;
  harness_pmu_open(pmu);
  if (!harness_pmu_spares_cycles(pmu)) HARNESS_MSR(pmccfiltr_el0, pmu->filter);
}

HARNESS_LOCAL void harness_probe_add(HarnessProbe* probe, const char* name, HarnessSlot* slot) {
  harness_pmu_add(&probe->pmu, name, slot);
}

/* Puts the only two events on counters 0 and 1. Cycles stay on their own counter as well, whose 64
 * bits serve long stretches. */
HARNESS_LOCAL int harness_probe_pair(HarnessProbe* probe, HarnessSlot* first, HarnessSlot* second) {
  HarnessPmu* const pmu = &probe->pmu;
  if (pmu->counters < 3 || !harness_pmu_advances(pmu, pmu->counters - 1, HarnessEventCycles)) {
    return 0;
  }
  harness_pmu_program(pmu, 0, first->code);
  harness_pmu_program(pmu, 1, second->code);
  if (second->counter != HarnessPmuCycleCounter) second->counter = 1;
  return 1;
}

HARNESS_INLINE void harness_probe_resume(HarnessProbe* probe) { harness_pmu_resume(&probe->pmu); }

HARNESS_INLINE void harness_probe_pause(HarnessProbe* probe) { harness_pmu_pause(&probe->pmu); }

HARNESS_LOCAL unsigned harness_probe_count(HarnessProbe* probe, const HarnessSlot* slot,
                                           uint64_t* count) {
  return harness_pmu_count(&probe->pmu, slot, count);
}

HARNESS_LOCAL void harness_probe_close(HarnessProbe* probe) {
  harness_pmu_close(&probe->pmu);
  if (probe->level == 3) HARNESS_MSR(mdcr_el3, probe->old_el3_control);
  if (probe->reaches_el2) HARNESS_MSR(mdcr_el2, probe->old_el2_control);
}

HARNESS_INLINE uint32_t harness_probe_cpu(__attribute__((unused)) const HarnessProbe* probe) {
  uint64_t midr;
  HARNESS_MRS(midr_el1, midr);
  return (uint32_t)midr;
}

#endif
