/* The probe for the Cortex-M3, M4, M7 and M33: the counters of the DWT.
 *
 * Firmware often times its delays by CYCCNT, so no counter is written or stopped. */
#ifndef HARNESS_BACKENDS_PROBES_CORTEX_M_DWT_H
#define HARNESS_BACKENDS_PROBES_CORTEX_M_DWT_H

#include "core.h"

#define HARNESS_PROBE_NAME "dwt"
#define HARNESS_PROBE_EVENTS "cycles,instructions"
#define HARNESS_PROBE_MAX_EVENTS 2
#define HARNESS_PROBE_IS_PLAIN
#define HARNESS_PROBE_LOST_CAUSE "dwt-lost" /* a word takes less flash than a reason */

#define HARNESS_DWT_KEY 0xc5acce55U

enum {
  HarnessDwtCycles = 0x04,
  HarnessDwtExtra = 0x08, /* this and the next three count cycles that retire nothing */
  HarnessDwtExceptions = 0x0c,
  HarnessDwtSleep = 0x10,
  HarnessDwtLoadStore = 0x14,
  HarnessDwtFolded = 0x18, /* instructions that take no cycle */
  HarnessDwtUnlock = 0xfb0,
  HarnessDwtLockStatus = 0xfb4,

  HarnessDwtLocked = 3, /* there is a lock, and it is shut */
  HarnessDwtCyclesOn = 1,
  HarnessDwtProfileOn = 0x1f << 17,
  HarnessDwtSecureOff = 1 << 23,
  HarnessDwtNoProfile = 1 << 24,
  HarnessDwtNoCycles = 1 << 25
};

typedef struct HarnessProbe {
  /* At the resume, and from the pause on the differences. */
  uint32_t cycles;
  uint8_t idle;
  uint8_t folded;
  uint8_t has_profile;
  uint32_t turned_on; /* of the bits of HarnessDwtProfileOn */
} HarnessProbe;

HARNESS_INLINE uint32_t harness_dwt(unsigned offset) { return harness_load(HARNESS_DWT + offset); }

HARNESS_INLINE void harness_probe_open(__attribute__((unused)) HarnessProbe* probe) {
  harness_enable_trace();
  if ((harness_dwt(HarnessDwtLockStatus) & HarnessDwtLocked) == HarnessDwtLocked) {
    harness_store(HARNESS_DWT + HarnessDwtUnlock, HARNESS_DWT_KEY);
  }
  harness_store(HARNESS_DWT, harness_dwt(0) | HarnessDwtCyclesOn);
}

HARNESS_INLINE const char* harness_dwt_test(int is_derived) {
  const uint32_t control = harness_dwt(0);
  if ((control & (HarnessDwtNoCycles | (is_derived ? HarnessDwtNoProfile : 0))) != 0) {
    return "dwt-absent";
  }
  const uint32_t before = harness_dwt(HarnessDwtCycles);
  harness_exercise();
  if (harness_dwt(HarnessDwtCycles) != before) return NULL;
  return (control & HarnessDwtSecureOff) != 0 ? "dwt-secure" : "dwt-stuck";
}

HARNESS_INLINE void harness_probe_add(HarnessProbe* probe, const char* name, HarnessSlot* slot) {
  const int is_derived = harness_is(name, "instructions");
  slot->cause =
      is_derived || harness_is(name, "cycles") ? harness_dwt_test(is_derived) : "dwt-event";
  if (slot->cause != NULL) return;
  slot->native = is_derived ? "DWT" : "CYCCNT";
  if (!is_derived) return;
  slot->traits = HarnessApproximate;
  probe->has_profile = 1;
  const uint32_t control = harness_dwt(0);
  probe->turned_on |= ~control & HarnessDwtProfileOn;
  harness_store(HARNESS_DWT, control | HarnessDwtProfileOn);
}

/* Replaces the probe's values by the counters less those values. As the one piece of code at both
 * ends of a stretch, it reads each counter at the same distance from the cycles. */
HARNESS_OUT_OF_LINE void harness_probe_pause(HarnessProbe* probe) {
  probe->cycles = harness_dwt(HarnessDwtCycles) - probe->cycles;
  if (!probe->has_profile) return;
  probe->idle =
      (uint8_t)(harness_dwt(HarnessDwtExtra) + harness_dwt(HarnessDwtExceptions) +
                harness_dwt(HarnessDwtSleep) + harness_dwt(HarnessDwtLoadStore) - probe->idle);
  probe->folded = (uint8_t)(harness_dwt(HarnessDwtFolded) - probe->folded);
}

HARNESS_INLINE void harness_probe_resume(HarnessProbe* probe) {
  probe->cycles = 0;
  probe->idle = probe->folded = 0;
  harness_probe_pause(probe);
}

/* CYCCNT has no overflow flag. A stretch of half its range shows that harness_tick is not called
 * often enough to rule a wrap out. One of no cycles shows that the DWT has been turned off, as a
 * debugger may do when it leaves. */
HARNESS_INLINE unsigned harness_probe_count(HarnessProbe* probe, const HarnessSlot* slot,
                                            uint64_t* count) {
  if (probe->cycles == 0) return HarnessLost;
  if (slot->traits == 0) {
    *count = probe->cycles;
    return probe->cycles >> 31 != 0 ? (unsigned)HarnessWrapped : 0U;
  }
  *count = probe->cycles - probe->idle + probe->folded;
  return probe->cycles > UINT8_MAX ? (unsigned)HarnessLost : 0U;
}

/* Each wrap of an 8-bit counter sends a packet, which would crowd a debugger's trace port. */
HARNESS_INLINE void harness_probe_close(HarnessProbe* probe) {
  harness_store(HARNESS_DWT, harness_dwt(0) & ~probe->turned_on);
}

HARNESS_INLINE uint32_t harness_probe_cpu(__attribute__((unused)) const HarnessProbe* probe) {
  return harness_cpuid();
}

#endif
