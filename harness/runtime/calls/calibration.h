/* Finds what the probes add to a slice, by calls of two functions that have probes like any other.
 */
#ifndef HARNESS_RUNTIME_CALLS_CALIBRATION_H
#define HARNESS_RUNTIME_CALLS_CALIBRATION_H

#include "recorder.h"
#include "stubs.h"

enum { HarnessTrialBatches = 9 };

/* Each batch has 2^`scale` trials, and the median batch stands. If the clock ticks with each
 * instruction, those of the trial's own code are not the probes' cost. */
HARNESS_LOCAL void harness_calls_calibrate(HarnessCalls* calls, unsigned scale,
                                           int counts_instructions) {
  HarnessTime means[4][HarnessTrialBatches];
  harness_calls_trial_sums.is_on = 1;
  for (unsigned batch = 0; batch < HarnessTrialBatches; ++batch) {
    harness_zero(harness_calls_trial_sums.ticks, sizeof harness_calls_trial_sums.ticks);
    for (uint32_t iteration = 0; iteration < 1U << scale; ++iteration) harness_calls_trial();
    for (unsigned kind = 0; kind < 4; ++kind) {
      const uint64_t sum = harness_calls_trial_sums.ticks[kind / 2][kind % 2] << HarnessTimeShift;
      /* The inner function is called twice. */
      HarnessTime mean = (HarnessTime)(kind == 2 ? sum >> 1 : sum);
      for (unsigned step = 0; step < scale; ++step) mean >>= 1;
      unsigned place = batch;
      for (; place > 0 && means[kind][place - 1] > mean; --place) {
        means[kind][place] = means[kind][place - 1];
        __asm__ __volatile__("" : : : "memory"); /* or this would become memmove */
      }
      means[kind][place] = mean;
    }
  }
  harness_calls_trial_sums.is_on = 0;
  const HarnessTime own = counts_instructions ? HarnessTrialSlice << HarnessTimeShift : 0;
  for (unsigned kind = 0; kind < 4; ++kind) {
    const HarnessTime median = means[kind][HarnessTrialBatches / 2];
    harness_calls_cost[kind / 2][kind % 2] = median > own ? median - own : 0;
  }
  harness_calls_forget(calls);
}

#endif
