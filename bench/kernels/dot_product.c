/* The dot product of two vectors, modulo 2^32. An item is one multiply-add. They are integers
 * because a compiler may not reorder, and so vectorise, a sum of floats. */
#include "kernel.h"

#ifndef SIZE
#define SIZE 4096
#endif

#define PERIOD 1021

uint32_t left[SIZE];
uint32_t right[SIZE];

KERNEL uint32_t dot_product(void) {
  uint32_t sum = 0;
  for (uint32_t i = 0; i < SIZE; ++i) sum += left[i] * right[i];
  return sum;
}

int main(void) {
  for (uint32_t i = 0; i < SIZE; ++i) {
    left[i] = i % PERIOD + 1;
    right[i] = i % PERIOD + 2;
  }
  /* (r + 1)(r + 2) = r^2 + 3r + 2 */
  const uint32_t expected = (uint32_t)(sum_of_squared_residues(SIZE, PERIOD) +
                                       3 * sum_of_residues(SIZE, PERIOD) + 2 * (uint64_t)SIZE);
  uint32_t wrong = 0;
  for (int round = 0; round < ROUNDS; ++round) {
    HARNESS_BEGIN_ITEMS("dot_product", SIZE);
    const uint32_t sum = dot_product();
    HARNESS_KEEP(sum);
    HARNESS_END("dot_product");
    wrong += sum != expected;
  }
  return verdict("dot_product", SIZE, wrong);
}
