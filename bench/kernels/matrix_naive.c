/* The textbook product of two square matrices of floats, which walks down the columns of the
 * second. An item is one multiply-add. */
#include "matrix.h"

Matrices matrices;

KERNEL void matrix_naive(void) {
  for (uint32_t i = 0; i < SIZE; ++i) {
    for (uint32_t j = 0; j < SIZE; ++j) {
      float sum = 0;
      for (uint32_t k = 0; k < SIZE; ++k) sum += matrices.left[i][k] * matrices.right[k][j];
      matrices.product[i][j] = sum;
    }
  }
}

int main(void) {
  fill_operands(&matrices);
  for (int round = 0; round < ROUNDS; ++round) {
    HARNESS_REGION_ITEMS("matrix_naive", MULTIPLY_ADDS);
    matrix_naive();
  }
  return verdict("matrix_naive", SIZE, count_wrong_elements(&matrices));
}
