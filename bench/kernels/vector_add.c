/* Adds two vectors of floats. An item is one element. */
#include "kernel.h"

#ifndef SIZE
#define SIZE 2048
#endif

/* Keeps every value an integer that a float holds exactly. */
#define PERIOD 1021

float left[SIZE];
float right[SIZE];
float sums[SIZE];

KERNEL void vector_add(void) {
  for (uint32_t i = 0; i < SIZE; ++i) sums[i] = left[i] + right[i];
}

int main(void) {
  for (uint32_t i = 0; i < SIZE; ++i) {
    left[i] = (float)(i % PERIOD);
    right[i] = (float)(2 * (i % PERIOD) + 1);
  }
  for (int round = 0; round < ROUNDS; ++round) {
    HARNESS_REGION_ITEMS("vector_add", SIZE);
    vector_add();
  }
  uint32_t wrong = 0;
  for (uint32_t i = 0; i < SIZE; ++i) wrong += sums[i] != (float)(3 * (i % PERIOD) + 1);
  return verdict("vector_add", SIZE, wrong);
}
