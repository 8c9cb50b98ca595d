/* The probe for the Cortex-M55 and M85: the PMU of Armv8.1-M. */
#ifndef HARNESS_BACKENDS_PROBES_CORTEX_M_PMU_H
#define HARNESS_BACKENDS_PROBES_CORTEX_M_PMU_H

#include "../arm/pmu_registers.h"
#include "core.h"

#define HARNESS_PROBE_NAME "armv8.1-m"
#define HARNESS_PROBE_EVENTS "instructions,cycles,cache-misses,branch-misses"

#define HARNESS_PMU_LAST_CODE 0xffffU
#define HARNESS_PMU_CHAINS 1

#define HARNESS_M_PMU 0xe0003000U
#define HARNESS_M_PMU_TYPE (HARNESS_M_PMU + 0xe00)

HARNESS_INLINE uintptr_t harness_pmu_address(HarnessPmuRegister name, unsigned counter) {
  /* In the order of HarnessPmuRegister. */
  static const uint16_t offsets[] = {0xe04, 0xc00, 0xc20, 0xc80, 0xc40, 0xc60, 0x7c, 0x400, 0};
  return HARNESS_M_PMU + offsets[name] + 4 * counter;
}

HARNESS_INLINE uint64_t harness_pmu_get(HarnessPmuRegister name, unsigned counter) {
  return harness_load(harness_pmu_address(name, counter));
}

HARNESS_INLINE void harness_pmu_set(HarnessPmuRegister name, unsigned counter, uint32_t value) {
  harness_store(harness_pmu_address(name, counter), value);
}

#include "../arm/pmu.h"

typedef HarnessPmu HarnessProbe;

HARNESS_LOCAL void harness_probe_open(HarnessProbe* probe) {
  harness_enable_trace();
  probe->counters = harness_load(HARNESS_M_PMU_TYPE) & 31; /* the architecture allows no more */
  if (probe->counters == 0) {
    probe->absence = "no-m-pmu";
    return;
  }
  /* The core cannot list its events. These are the architecture's, less those of a level-2 cache.
   */
  probe->common[0] = 0x643ff7dbU;
  probe->common[1] = 0x16c0001eU;
  probe->stoppage = "stopped-niden";
  harness_pmu_open(probe);
}

HARNESS_LOCAL void harness_probe_add(HarnessProbe* probe, const char* name, HarnessSlot* slot) {
  harness_pmu_add(probe, name, slot);
}

HARNESS_INLINE void harness_probe_resume(HarnessProbe* probe) { harness_pmu_resume(probe); }
HARNESS_INLINE void harness_probe_pause(HarnessProbe* probe) { harness_pmu_pause(probe); }

HARNESS_INLINE unsigned harness_probe_count(HarnessProbe* probe, const HarnessSlot* slot,
                                            uint64_t* count) {
  return harness_pmu_count(probe, slot, count);
}

HARNESS_INLINE void harness_probe_close(HarnessProbe* probe) { harness_pmu_close(probe); }

HARNESS_INLINE uint32_t harness_probe_cpu(__attribute__((unused)) const HarnessProbe* probe) {
  return harness_cpuid();
}

#endif
