/* What the kernels share. They are C99 and C++, use no heap, and by default keep at most 40 kB of
 * data. -D overrides ROUNDS and each kernel's sizes.
 *
 * Their data has external linkage, so that the optimiser must redo the work in every round. */
#ifndef HARNESS_BENCH_KERNEL_H
#define HARNESS_BENCH_KERNEL_H

#include <stdint.h>
#include <stdio.h>

#include "harness/harness.h"

/* How many times the region runs. */
#ifndef ROUNDS
#define ROUNDS 8
#endif

/* The hot part stays a function of its own, which `harness stat --function` can name. */
#define KERNEL __attribute__((noinline))

/* Marsaglia's xorshift32. The state must not be 0. */
static inline uint32_t next_random(uint32_t* state) {
  *state ^= *state << 13;
  *state ^= *state >> 17;
  *state ^= *state << 5;
  return *state;
}

/* 0 + 1 + ... + (count - 1) */
static inline uint64_t sum_below(uint64_t count) { return count * (count - 1) / 2; }

/* The sum of the squares of the same numbers; for a count below two million. */
static inline uint64_t sum_of_squares_below(uint64_t count) {
  return sum_below(count) * (2 * count - 1) / 3;
}

/* The sum of i % period for every i below count. */
static inline uint64_t sum_of_residues(uint64_t count, uint64_t period) {
  return count / period * sum_below(period) + sum_below(count % period);
}

/* The sum of the squares of the same residues. */
static inline uint64_t sum_of_squared_residues(uint64_t count, uint64_t period) {
  return count / period * sum_of_squares_below(period) + sum_of_squares_below(count % period);
}

/* Prints the kernel's one line, and returns its exit status. */
static inline int verdict(const char* name, uint32_t size, uint32_t wrong_answers) {
  printf("%s %lu: %s\n", name, (unsigned long)size, wrong_answers == 0 ? "ok" : "WRONG");
  return wrong_answers == 0 ? 0 : 1;
}

#endif
