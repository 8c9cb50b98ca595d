/* Chooses the probe for this core on bare metal, and includes it. */
#ifndef HARNESS_RUNTIME_BARE_PROBES_H
#define HARNESS_RUNTIME_BARE_PROBES_H

#include "../../core/environment.h"

#if defined(HARNESS_PROBE_HEADER)
#elif defined(HARNESS_PROBE_SYSTICK)
#define HARNESS_PROBE_HEADER "../../../backends/probes/cortex_m/systick.h"
#elif defined(HARNESS_PROBE_DWT)
#define HARNESS_PROBE_HEADER "../../../backends/probes/cortex_m/dwt.h"
#elif defined(HARNESS_PROBE_M_PMU) || defined(__ARM_ARCH_8_1M_MAIN__) || defined(__ARM_FEATURE_MVE)
#define HARNESS_PROBE_HEADER "../../../backends/probes/cortex_m/pmu.h"
#elif defined(__aarch64__)
#define HARNESS_PROBE_HEADER "../../../backends/probes/armv8/probe.h"
#elif HARNESS_ON_CORTEX_M && __ARM_ARCH_ISA_THUMB == 1
#define HARNESS_PROBE_HEADER "../../../backends/probes/cortex_m/systick.h"
#elif HARNESS_ON_CORTEX_M
#define HARNESS_PROBE_HEADER "../../../backends/probes/cortex_m/dwt.h"
#elif defined(__arm__)
#define HARNESS_PROBE_HEADER "../../../backends/probes/armv7/probe.h"
#else
#error "harness has no probe for this core: name yours in HARNESS_PROBE_HEADER"
#endif

/* Handlers have regions too, and may not have saved the floating-point registers. This
 * comes after the choice, as it hides the macros of MVE. */
#if !defined(__clang__) && __GNUC__ >= 9 && (defined(__aarch64__) || defined(__ARM_FP))
#pragma GCC target("general-regs-only")
#endif

#include "../../core/bare_probe.h"
#include HARNESS_PROBE_HEADER

#endif
