// queens SIZE ROUNDS: counts the solutions of the n-queens puzzle. Short blocks, many calls.

#include <inttypes.h>

#include "bench/programs/bench.h"

__attribute__((noinline)) uint64_t place(uint32_t board, uint32_t columns, uint32_t left,
                                         uint32_t right) {
  if (columns == board) return 1;
  uint64_t solutions = 0;
  for (uint32_t open = board & ~(columns | left | right); open != 0; open &= open - 1) {
    const uint32_t queen = open & -open;
    solutions += place(board, columns | queen, (left | queen) << 1, (right | queen) >> 1);
  }
  return solutions;
}

int main(int argc, char** argv) {
  const long size = positive_argument(argc, argv, 1);
  const long rounds = positive_argument(argc, argv, 2);
  if (size > 31) {
    fputs("queens: the board has at most 31 columns\n", stderr);
    return 2;
  }
  // Volatile, so that the compiler cannot reuse the first round's answer.
  const volatile uint32_t board = (UINT32_C(1) << size) - 1;
  uint64_t solutions = 0;
  for (long round = 0; round < rounds; ++round) solutions += place(board, 0, 0, 0);
  printf("%" PRIu64 "\n", solutions);
  return 0;
}
