/* A finite impulse response filter with 16-bit samples and taps and a 32-bit sum. An item is one
 * output sample. */
#include "kernel.h"

#ifndef SIZE
#define SIZE 2048
#endif
#ifndef TAPS
#define TAPS 32
#endif
#if TAPS > 16384
#error "the sum of so many taps would overflow"
#endif

/* The input is this level plus an impulse at every TAPS-th sample, so each window has one. */
#define LEVEL (-3)

int16_t taps[TAPS];
int16_t input[SIZE + TAPS - 1];
int32_t output[SIZE];

KERNEL void fir(void) {
  for (int32_t i = 0; i < SIZE; ++i) {
    int32_t sum = 0;
    for (int32_t k = 0; k < TAPS; ++k) sum += (int32_t)taps[k] * input[i + TAPS - 1 - k];
    output[i] = sum;
  }
}

static int32_t impulse_height(int32_t number) { return 100 + number % 1021; }

int main(void) {
  for (int32_t k = 0; k < TAPS; ++k) taps[k] = (int16_t)(k + 1);
  for (int32_t i = 0; i < SIZE + TAPS - 1; ++i) {
    input[i] = (int16_t)(LEVEL + (i % TAPS == 0 ? impulse_height(i / TAPS) : 0));
  }
  for (int round = 0; round < ROUNDS; ++round) {
    HARNESS_REGION_ITEMS("fir", SIZE);
    fir();
  }
  const int32_t gain = (int32_t)sum_below(TAPS + 1);
  uint32_t wrong = 0;
  for (int32_t i = 0; i < SIZE; ++i) {
    const int32_t newest = i + TAPS - 1;
    wrong += output[i] != LEVEL * gain + (newest % TAPS + 1) * impulse_height(newest / TAPS);
  }
  return verdict("fir", SIZE, wrong);
}
