/* A little of all that the readers of ELF files look for, in few bytes and with no library. */

#include "harness/harness.h"

enum { Cells = 8 };

int table[Cells] = {3, 1, 4, 1, 5, 9, 2, 6};
static volatile int total;

static inline int twice(int value) { return value + table[value & (Cells - 1)]; }

__attribute__((noinline)) int descend(int depth) {
  if (depth == 0) return total;
  total = descend(depth - 1);
  return twice(total);
}

__attribute__((noinline)) int spread(int length) {
  volatile char* const bytes = __builtin_alloca((unsigned)length + 1);
  bytes[length] = 1;
  return bytes[length];
}

int (*volatile chosen)(int) = descend;

__attribute__((noinline)) int choose(int kind) {
  switch (kind) {
    case 0:
      return chosen(2);
    case 1:
      return spread(total & 15);
    case 2:
      return twice(total) ^ 0x12345678;
    case 3:
      return descend(1) + 1;
    case 4:
      return total << 3;
    case 5:
      return total = 7;
    default:
      return 0;
  }
}

int main(void) {
  HARNESS_BEGIN("all");
  for (int kind = 0; kind < 6; ++kind) total += choose(kind);
  HARNESS_END("all");
  return 0;
}
