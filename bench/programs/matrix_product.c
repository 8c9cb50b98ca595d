// matrix_product ROUNDS: accumulates a single-precision product in a loop that vectorises.

#include "bench/programs/bench.h"

#define SIZE 128

static float a[SIZE][SIZE];
static float b[SIZE][SIZE];
static float c[SIZE][SIZE];

static void multiply_add(void) {
  for (int i = 0; i < SIZE; ++i) {
    for (int k = 0; k < SIZE; ++k) {
      for (int j = 0; j < SIZE; ++j) c[i][j] += a[i][k] * b[k][j];
    }
  }
}

int main(int argc, char** argv) {
  const long rounds = positive_argument(argc, argv, 1);
  uint64_t state = 1;
  for (int i = 0; i < SIZE; ++i) {
    for (int j = 0; j < SIZE; ++j) {
      a[i][j] = (float)(next_random(&state) % 1000) / 1000;
      b[i][j] = (float)(next_random(&state) % 1000) / 1000;
    }
  }
  for (long round = 0; round < rounds; ++round) multiply_add();
  double sum = 0;
  for (int i = 0; i < SIZE; ++i) {
    for (int j = 0; j < SIZE; ++j) sum += c[i][j];
  }
  printf("%.9g\n", sum);
  return 0;
}
