/* The PMU of ARMv7-A/R, through coprocessor 15. */
#ifndef HARNESS_BACKENDS_PROBES_ARMV7_CP15_H
#define HARNESS_BACKENDS_PROBES_ARMV7_CP15_H

#include "../arm/pmu_registers.h"

#ifndef HARNESS_REGISTERS_HEADER
#define HARNESS_MRC(crn, crm, opc2, value) \
  __asm__ __volatile__("mrc p15, 0, %0, c" #crn ", c" #crm ", " #opc2 : "=r"(value))
/* The barriers keep earlier work from following a write, and later work from passing it. */
#define HARNESS_MCR(crn, crm, opc2, value)                                         \
  __asm__ __volatile__("isb\nmcr p15, 0, %0, c" #crn ", c" #crm ", " #opc2 "\nisb" \
                       :                                                           \
                       : "r"(value)                                                \
                       : "memory")
#define HARNESS_READ_CPSR(value) __asm__ __volatile__("mrs %0, cpsr" : "=r"(value))
#endif

#define HARNESS_PMU_LAST_CODE 0xffU
#define HARNESS_PMU_CHAINS 0

HARNESS_INLINE uint64_t harness_pmu_get(HarnessPmuRegister name, unsigned counter) {
  uint32_t value = 0;
  if (name == HarnessPmuControl) HARNESS_MRC(9, 12, 0, value);
  if (name == HarnessPmuEnableSet) HARNESS_MRC(9, 12, 1, value);
  if (name == HarnessPmuOverflows) HARNESS_MRC(9, 12, 3, value);
  if (name == HarnessPmuInterruptSet) HARNESS_MRC(9, 14, 1, value);
  if (name == HarnessPmuCycles) HARNESS_MRC(9, 13, 0, value);
  if (name == HarnessPmuCount) {
    HARNESS_MCR(9, 12, 5, counter);
    HARNESS_MRC(9, 13, 2, value);
  }
  return value;
}

HARNESS_INLINE void harness_pmu_set(HarnessPmuRegister name, unsigned counter, uint32_t value) {
  if (name == HarnessPmuControl) HARNESS_MCR(9, 12, 0, value);
  if (name == HarnessPmuEnableSet) HARNESS_MCR(9, 12, 1, value);
  if (name == HarnessPmuEnableClear) HARNESS_MCR(9, 12, 2, value);
  if (name == HarnessPmuOverflows) HARNESS_MCR(9, 12, 3, value);
  if (name == HarnessPmuInterruptSet) HARNESS_MCR(9, 14, 1, value);
  if (name == HarnessPmuInterruptClear) HARNESS_MCR(9, 14, 2, value);
  if (name == HarnessPmuType) {
    HARNESS_MCR(9, 12, 5, counter);
    HARNESS_MCR(9, 13, 1, value);
  }
  if (name == HarnessPmuCount) {
    HARNESS_MCR(9, 12, 5, counter);
    HARNESS_MCR(9, 13, 2, value);
  }
}

#endif
