/* Counting with any of ARM's PMUs. The architecture's probe first defines:
 *
 *   HARNESS_PMU_LAST_CODE   the greatest code that a type register holds
 *   HARNESS_PMU_CHAINS      1 if event counters have 16 bits, so that an event takes two
 *   uint64_t harness_pmu_get(HarnessPmuRegister, unsigned counter)
 *   void harness_pmu_set(HarnessPmuRegister, unsigned counter, uint32_t value)
 *
 * Each stretch starts with all counters at 0. An overflow flag then proves that the stretch was too
 * long for its counter, and no flag proves that it was not.
 *
 * The exception is a cycle counter that is already running. Firmware may time its delays by it, as
 * Xilinx's usleep does on the Cortex-R5, so its value, divider, flag and interrupt are left alone.
 * For its sake counters are stopped by their own enable bits, never by the one that they share. */
#ifndef HARNESS_BACKENDS_PROBES_ARM_PMU_H
#define HARNESS_BACKENDS_PROBES_ARM_PMU_H

#include "pmu_events.h"

#define HARNESS_PROBE_LOST_REASON "the firmware stopped or reset its cycle counter"

#define HARNESS_PMU_BIT(counter) ((uint32_t)1 << (counter))

/* The counters whose overflow calls harness_tick. Only the firmware can say that it does: the
 * enable bits have no defined value at reset, and say nothing of the interrupt controller. */
#ifndef HARNESS_PMU_INTERRUPT
#define HARNESS_PMU_INTERRUPTING 0U
#elif HARNESS_PMU_CHAINS
#define HARNESS_PMU_INTERRUPTING 0xaaaaaaaaU /* the upper half of each chain, and cycles */
#else
#define HARNESS_PMU_INTERRUPTING UINT32_MAX
#endif

/* A counter that is this far past its wrap shows that the interrupt was held off. */
#define HARNESS_PMU_LATE ((uint32_t)1 << 28)

HARNESS_INLINE int harness_pmu_spares_cycles(const HarnessPmu* pmu) {
  return (pmu->taken & HARNESS_PMU_BIT(HarnessPmuCycleCounter)) == 0;
}

/* Whether the cycle counter steps once in 64 cycles. LC overrides D. */
HARNESS_INLINE int harness_pmu_is_divided(const HarnessPmu* pmu) {
  return (pmu->control & (HarnessPmuDivide | HarnessPmuLongCycles)) == HarnessPmuDivide;
}

HARNESS_INLINE void harness_pmu_pause(HarnessPmu* pmu) {
  if (pmu->absence != NULL) return;
  harness_pmu_set(HarnessPmuEnableClear, 0, pmu->taken);
  pmu->last_cycle = harness_pmu_get(HarnessPmuCycles, 0);
}

/* The last counter, while no event needs it, counts cycles from half its range. Its flag warns the
 * fast path of a wrap to come. It also makes QEMU look at the other counters in the upper half of
 * their range, without which QEMU raises no flag for them. */
HARNESS_INLINE int harness_pmu_has_watch(const HarnessPmu* pmu) {
  return !HARNESS_PMU_CHAINS && pmu->next < pmu->counters;
}

/* `counters` has a bit for each one to start. */
HARNESS_INLINE void harness_pmu_start(HarnessPmu* pmu, uint32_t counters) {
  harness_pmu_set(HarnessPmuOverflows, 0, pmu->taken);
  pmu->first_cycle = harness_pmu_get(HarnessPmuCycles, 0);
  harness_pmu_set(HarnessPmuEnableSet, 0, counters & pmu->taken);
}

HARNESS_INLINE void harness_pmu_resume(HarnessPmu* pmu) {
  if (pmu->absence != NULL) return;
  uint32_t counters = pmu->used;
  harness_pmu_set(HarnessPmuControl, 0, pmu->control);
  if (harness_pmu_has_watch(pmu)) {
    harness_pmu_set(HarnessPmuType, pmu->counters - 1, pmu->filter | HarnessEventCycles);
    harness_pmu_set(HarnessPmuCount, pmu->counters - 1, HARNESS_PMU_BIT(31));
    counters |= HARNESS_PMU_BIT(pmu->counters - 1);
  }
  harness_pmu_start(pmu, counters);
}

/* The enable bits cannot tell: a filter or DP may stop it, and on the M55 the DWT may run it. */
HARNESS_LOCAL int harness_pmu_cycles_run(void) {
  const uint64_t before = harness_pmu_get(HarnessPmuCycles, 0);
  for (unsigned reads = 0; reads < 2 * HarnessPmuDivisor; ++reads) {
    if (harness_pmu_get(HarnessPmuCycles, 0) != before) return 1;
  }
  return 0;
}

/* A cycle counter that becomes harness's loses the divide-by-64 (D), and the bit that stops it
 * where events are prohibited (DP). */
HARNESS_LOCAL void harness_pmu_open(HarnessPmu* pmu) {
  pmu->old_control = (uint32_t)harness_pmu_get(HarnessPmuControl, 0);
  pmu->old_enabled = (uint32_t)harness_pmu_get(HarnessPmuEnableSet, 0);
  pmu->old_interrupts = (uint32_t)harness_pmu_get(HarnessPmuInterruptSet, 0);
  pmu->control = HarnessPmuEnable | HarnessPmuResetEvents;
  if (harness_pmu_cycles_run()) {
    pmu->taken = ~HARNESS_PMU_BIT(HarnessPmuCycleCounter);
    pmu->control |= pmu->old_control & HarnessPmuCycleSettings;
  } else {
    pmu->taken = UINT32_MAX;
    pmu->control |= HarnessPmuResetCycles | (pmu->has_long_cycles ? HarnessPmuLongCycles : 0);
  }
  harness_pmu_pause(pmu);
  harness_pmu_set(HarnessPmuInterruptClear, 0, pmu->taken);
  harness_pmu_set(HarnessPmuInterruptSet, 0, HARNESS_PMU_INTERRUPTING & pmu->taken);
}

HARNESS_LOCAL void harness_pmu_close(HarnessPmu* pmu) {
  if (pmu->absence != NULL) return;
  harness_pmu_pause(pmu);
  harness_pmu_set(HarnessPmuOverflows, 0, pmu->taken);
  harness_pmu_set(HarnessPmuInterruptClear, 0, pmu->taken);
  harness_pmu_set(HarnessPmuInterruptSet, 0, pmu->old_interrupts & pmu->taken);
  harness_pmu_set(HarnessPmuControl, 0, pmu->old_control);
  harness_pmu_set(HarnessPmuEnableSet, 0, pmu->old_enabled & pmu->taken);
}

HARNESS_LOCAL void harness_pmu_choose(const HarnessPmu* pmu, unsigned counter, unsigned code) {
  if (counter != HarnessPmuCycleCounter) {
    harness_pmu_set(HarnessPmuType, counter, pmu->filter | code);
  }
}

HARNESS_LOCAL void harness_pmu_program(HarnessPmu* pmu, unsigned counter, unsigned code) {
  harness_pmu_choose(pmu, counter, code);
  pmu->used |= HARNESS_PMU_BIT(counter);
}

HARNESS_LOCAL uint64_t harness_pmu_value(const HarnessPmu* pmu, unsigned counter) {
  return counter == HarnessPmuCycleCounter ? pmu->last_cycle - pmu->first_cycle
                                           : harness_pmu_get(HarnessPmuCount, counter);
}

HARNESS_LOCAL int harness_pmu_advances(HarnessPmu* pmu, unsigned counter, unsigned code) {
  harness_pmu_choose(pmu, counter, code);
  harness_pmu_set(HarnessPmuControl, 0, pmu->control);
  harness_pmu_start(pmu, HARNESS_PMU_BIT(counter));
  harness_exercise();
  harness_pmu_pause(pmu);
  return harness_pmu_value(pmu, counter) != 0;
}

/* Returns the cause if the event would stay at 0. Most events cannot be provoked at will, so
 * branches are tested in their place: silicon counts those, and emulators do not. Some cores, such
 * as the A17 and A72, count only the predictable ones. */
HARNESS_LOCAL const char* harness_pmu_test(HarnessPmu* pmu, unsigned counter, unsigned code) {
  HarnessSlot witness;
  witness.code = 0;
  harness_pmu_look_up(pmu, "instructions", &witness);
  if (code != witness.code && code != HarnessEventCycles) {
    harness_pmu_look_up(pmu, "branches", &witness);
    if (code != witness.code && harness_pmu_advances(pmu, counter, HarnessEventPredictable)) {
      return NULL;
    }
    code = witness.code;
  }
  if (harness_pmu_advances(pmu, counter, code)) return NULL;
  if (!harness_pmu_spares_cycles(pmu) &&
      !harness_pmu_advances(pmu, HarnessPmuCycleCounter, HarnessEventCycles)) {
    return "stuck";
  }
  return harness_pmu_advances(pmu, counter, HarnessEventCycles) ? "silent" : pmu->stoppage;
}

/* The firmware's cycle counter serves if it has 64 bits and no divider. Otherwise an event counter
 * is better, as it counts every cycle and its flag shows a wrap, provided that it counts at all. */
HARNESS_LOCAL int harness_pmu_reads_cycles(HarnessPmu* pmu) {
  if (!harness_pmu_spares_cycles(pmu)) return 1;
  if (pmu->has_long_cycles && !harness_pmu_is_divided(pmu)) return 1;
  if (pmu->next + HARNESS_PMU_CHAINS >= pmu->counters) return pmu->next == 0;
  return !harness_pmu_advances(pmu, pmu->next, HarnessEventCycles);
}

HARNESS_LOCAL void harness_pmu_add(HarnessPmu* pmu, const char* name, HarnessSlot* slot) {
  slot->cause = pmu->absence != NULL ? pmu->absence : harness_pmu_look_up(pmu, name, slot);
  if (slot->cause != NULL) return;
  const int is_cycles = slot->code == HarnessEventCycles && harness_pmu_reads_cycles(pmu);
  if (!is_cycles && pmu->next + HARNESS_PMU_CHAINS >= pmu->counters) {
    slot->cause = pmu->next == 0 ? "no-event-counters" : kHarnessNoRoom;
    return;
  }
  slot->counter = (uint8_t)(is_cycles ? (unsigned)HarnessPmuCycleCounter : pmu->next);
  if (is_cycles && harness_pmu_spares_cycles(pmu)) {
    if (harness_pmu_is_divided(pmu)) slot->traits |= HarnessApproximate;
    return;
  }
  slot->cause = harness_pmu_test(pmu, slot->counter, slot->code);
  if (slot->cause != NULL) return;
  harness_pmu_program(pmu, slot->counter, slot->code);
  if (is_cycles) return;
  if (HARNESS_PMU_CHAINS) harness_pmu_program(pmu, ++pmu->next, HarnessEventChain);
  ++pmu->next;
}

/* The firmware's flag says nothing of a stretch. As with the DWT, one of half the counter's range
 * shows that harness_tick is not called often enough to rule a wrap out. */
HARNESS_LOCAL unsigned harness_pmu_count_spared(const HarnessPmu* pmu, uint64_t* count) {
  if (!pmu->has_long_cycles) *count &= UINT32_MAX;
  if (*count >> 63 != 0) return HarnessLost;
  const int may_have_wrapped = !pmu->has_long_cycles && *count >> 31 != 0;
  if (harness_pmu_is_divided(pmu)) {
    *count *= HarnessPmuDivisor;
  } else if (*count == 0) {
    return HarnessLost;
  }
  return may_have_wrapped ? HarnessWrapped : 0;
}

HARNESS_LOCAL unsigned harness_pmu_count(const HarnessPmu* pmu, const HarnessSlot* slot,
                                         uint64_t* count) {
  unsigned counter = slot->counter;
  *count = harness_pmu_value(pmu, counter);
  if (counter == HarnessPmuCycleCounter) {
    if (harness_pmu_spares_cycles(pmu)) return harness_pmu_count_spared(pmu, count);
    if (pmu->has_long_cycles) return 0;
  }
  *count &= UINT32_MAX;
  if (HARNESS_PMU_CHAINS && counter != HarnessPmuCycleCounter) {
    *count = (*count & UINT16_MAX) | (harness_pmu_value(pmu, ++counter) & UINT16_MAX) << 16;
  }
  if ((harness_pmu_get(HarnessPmuOverflows, 0) & HARNESS_PMU_BIT(counter)) == 0) return 0;
  /* A flag shows one wrap or more. A handler that is prompt comes before a second. */
  const int is_prompt = HARNESS_PMU_INTERRUPTING != 0 && *count < HARNESS_PMU_LATE;
  *count += (uint64_t)1 << 32;
  return is_prompt ? 0 : HarnessWrapped;
}

#endif
