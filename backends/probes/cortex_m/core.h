/* What the probes for Cortex-M share. */
#ifndef HARNESS_BACKENDS_PROBES_CORTEX_M_CORE_H
#define HARNESS_BACKENDS_PROBES_CORTEX_M_CORE_H

#include "../../../harness/core/bare_probe.h"

#define HARNESS_CPUID 0xe000ed00U
#define HARNESS_DEMCR 0xe000edfcU
#define HARNESS_TRCENA 0x1000000U
#define HARNESS_DWT 0xe0001000U
#define HARNESS_NMI 2U

#ifndef HARNESS_REGISTERS_HEADER
/* Without privilege, an access to any of the core's registers faults, and masking interrupts does
 * nothing. An NMI is refused too, as it may have broken into the runtime. */
HARNESS_OUT_OF_LINE int harness_is_privileged(void) {
  uint32_t control;
  uint32_t exception;
  __asm__ __volatile__("mrs %0, control\nmrs %1, ipsr" : "=r"(control), "=r"(exception));
  return exception != 0 ? exception != HARNESS_NMI : (control & 1) == 0;
}
#endif

#define HARNESS_PROBE_MAY_RUN() harness_is_privileged()

/* It is left on, since a debugger may have come to rely on it. */
HARNESS_INLINE void harness_enable_trace(void) {
  harness_store(HARNESS_DEMCR, harness_load(HARNESS_DEMCR) | HARNESS_TRCENA);
}

HARNESS_INLINE uint32_t harness_cpuid(void) {
  return harness_is_privileged() ? harness_load(HARNESS_CPUID) : 0;
}

#endif
