/* The product of matrix_naive.c, taken in square blocks and along rows. An item is one
 * multiply-add. BLOCK need not divide SIZE. */
#include "matrix.h"

#ifndef BLOCK
#define BLOCK 16
#endif

Matrices matrices;

static inline uint32_t block_end(uint32_t start) {
  return start + BLOCK < SIZE ? start + BLOCK : SIZE;
}

static inline void add_block_product(uint32_t first_i, uint32_t first_j, uint32_t first_k) {
  for (uint32_t i = first_i; i < block_end(first_i); ++i) {
    for (uint32_t k = first_k; k < block_end(first_k); ++k) {
      const float factor = matrices.left[i][k];
      for (uint32_t j = first_j; j < block_end(first_j); ++j) {
        matrices.product[i][j] += factor * matrices.right[k][j];
      }
    }
  }
}

KERNEL void matrix_blocked(void) {
  for (uint32_t i = 0; i < SIZE; ++i) {
    for (uint32_t j = 0; j < SIZE; ++j) matrices.product[i][j] = 0;
  }
  for (uint32_t i = 0; i < SIZE; i += BLOCK) {
    for (uint32_t k = 0; k < SIZE; k += BLOCK) {
      for (uint32_t j = 0; j < SIZE; j += BLOCK) add_block_product(i, j, k);
    }
  }
}

int main(void) {
  fill_operands(&matrices);
  for (int round = 0; round < ROUNDS; ++round) {
    HARNESS_REGION_ITEMS("matrix_blocked", MULTIPLY_ADDS);
    matrix_blocked();
  }
  return verdict("matrix_blocked", SIZE, count_wrong_elements(&matrices));
}
