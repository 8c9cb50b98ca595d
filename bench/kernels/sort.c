/* Heapsort of a random permutation: branches that are hard to predict, and no recursion. An item is
 * one key. */
#include "kernel.h"

#ifndef SIZE
#define SIZE 2048
#endif

uint32_t keys[SIZE];

static inline void swap_keys(uint32_t first, uint32_t second) {
  const uint32_t key = keys[first];
  keys[first] = keys[second];
  keys[second] = key;
}

static inline void sift_down(uint32_t parent, uint32_t end) {
  for (uint32_t child = 2 * parent + 1; child < end; child = 2 * parent + 1) {
    if (child + 1 < end && keys[child] < keys[child + 1]) ++child;
    if (keys[parent] >= keys[child]) return;
    swap_keys(parent, child);
    parent = child;
  }
}

KERNEL void sort(void) {
  for (uint32_t parent = SIZE / 2; parent > 0; --parent) sift_down(parent - 1, SIZE);
  for (uint32_t end = SIZE - 1; end > 0; --end) {
    swap_keys(0, end);
    sift_down(0, end);
  }
}

int main(void) {
  uint32_t state = 1;
  uint32_t wrong = 0;
  for (int round = 0; round < ROUNDS; ++round) {
    /* A new order each round, or a branch predictor would learn it. */
    for (uint32_t i = 0; i < SIZE; ++i) {
      keys[i] = i;
      swap_keys(i, next_random(&state) % (i + 1));
    }
    HARNESS_BEGIN_ITEMS("sort", SIZE);
    sort();
    HARNESS_END("sort");
    for (uint32_t i = 0; i < SIZE; ++i) wrong += keys[i] != i;
  }
  return verdict("sort", SIZE, wrong);
}
