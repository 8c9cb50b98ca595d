/* Figures known beforehand: a region of 100 instructions, 7 calls of step, a table of 4,000 bytes
 * and a heap of 12,345. It is C and C++. */
#include <harness/harness.h>
#include <stdlib.h>

volatile unsigned char table[4000];

__attribute__((noinline)) void step(int index) { table[index] = 1; }

int main(void) {
  void* block = malloc(12345);
  HARNESS_KEEP(block);
  for (int index = 0; index < 7; ++index) {
    HARNESS_KEEP(index);
    step(index);
  }
  HARNESS_BEGIN("nops");
  __asm__ volatile(".rept 100\n nop\n .endr");
  HARNESS_END("nops");
  free(block);
  return 0;
}
