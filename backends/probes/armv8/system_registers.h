/* The PMU of AArch64, through its system registers. */
#ifndef HARNESS_BACKENDS_PROBES_ARMV8_SYSTEM_REGISTERS_H
#define HARNESS_BACKENDS_PROBES_ARMV8_SYSTEM_REGISTERS_H

#include "../arm/pmu_registers.h"

#define HARNESS_MRS(name, value) __asm__ __volatile__("mrs %0, " #name : "=r"(value))
/* The barriers keep earlier work from following a write, and later work from passing it. */
#define HARNESS_MSR(name, value) \
  __asm__ __volatile__("isb\nmsr " #name ", %0\nisb" : : "r"((uint64_t)(value)) : "memory")

#define HARNESS_PMU_LAST_CODE 0xffffU
#define HARNESS_PMU_CHAINS 0

HARNESS_INLINE uint64_t harness_pmu_get(HarnessPmuRegister name, unsigned counter) {
  uint64_t value = 0;
  if (name == HarnessPmuControl) HARNESS_MRS(pmcr_el0, value);
  if (name == HarnessPmuEnableSet) HARNESS_MRS(pmcntenset_el0, value);
  if (name == HarnessPmuOverflows) HARNESS_MRS(pmovsclr_el0, value);
  if (name == HarnessPmuInterruptSet) HARNESS_MRS(pmintenset_el1, value);
  if (name == HarnessPmuCycles) HARNESS_MRS(pmccntr_el0, value);
  if (name == HarnessPmuCount) {
    HARNESS_MSR(pmselr_el0, counter);
    HARNESS_MRS(pmxevcntr_el0, value);
  }
  return value;
}

HARNESS_INLINE void harness_pmu_set(HarnessPmuRegister name, unsigned counter, uint32_t value) {
  if (name == HarnessPmuControl) HARNESS_MSR(pmcr_el0, value);
  if (name == HarnessPmuEnableSet) HARNESS_MSR(pmcntenset_el0, value);
  if (name == HarnessPmuEnableClear) HARNESS_MSR(pmcntenclr_el0, value);
  if (name == HarnessPmuOverflows) HARNESS_MSR(pmovsclr_el0, value);
  if (name == HarnessPmuInterruptSet) HARNESS_MSR(pmintenset_el1, value);
  if (name == HarnessPmuInterruptClear) HARNESS_MSR(pmintenclr_el1, value);
  if (name == HarnessPmuType) {
    HARNESS_MSR(pmselr_el0, counter);
    HARNESS_MSR(pmxevtyper_el0, value);
  }
  if (name == HarnessPmuCount) {
    HARNESS_MSR(pmselr_el0, counter);
    HARNESS_MSR(pmxevcntr_el0, value);
  }
}

#endif
