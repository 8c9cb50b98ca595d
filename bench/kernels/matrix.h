/* The operands of both matrix products, and the check of their result. */
#ifndef HARNESS_BENCH_MATRIX_H
#define HARNESS_BENCH_MATRIX_H

#include "kernel.h"

#ifndef SIZE
#define SIZE 48
#endif

#define MULTIPLY_ADDS ((uint64_t)SIZE * SIZE * SIZE)

/* Keeps every partial sum an integer that a float holds exactly, in whatever order it is taken. */
#define PERIOD 13

typedef struct Matrices {
  float left[SIZE][SIZE];
  float right[SIZE][SIZE];
  float product[SIZE][SIZE];
} Matrices;

static inline void fill_operands(Matrices* matrices) {
  for (int32_t row = 0; row < SIZE; ++row) {
    for (int32_t column = 0; column < SIZE; ++column) {
      matrices->left[row][column] = (float)(row % PERIOD + 2 * (column % PERIOD));
      matrices->right[row][column] = (float)(row % PERIOD - column % PERIOD);
    }
  }
}

/* With i, j and k modulo PERIOD, an element is the sum over k of (i + 2k)(k - j). */
static inline uint32_t count_wrong_elements(const Matrices* matrices) {
  const int32_t sum = (int32_t)sum_of_residues(SIZE, PERIOD);
  const int32_t squares = (int32_t)sum_of_squared_residues(SIZE, PERIOD);
  uint32_t wrong = 0;
  for (int32_t row = 0; row < SIZE; ++row) {
    for (int32_t column = 0; column < SIZE; ++column) {
      const int32_t i = row % PERIOD;
      const int32_t j = column % PERIOD;
      const int32_t expected = 2 * squares + (i - 2 * j) * sum - SIZE * i * j;
      wrong += matrices->product[row][column] != (float)expected;
    }
  }
  return wrong;
}

#endif
