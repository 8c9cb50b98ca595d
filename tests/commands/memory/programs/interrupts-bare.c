/* An interrupt comes while `wait` holds its frame. With an argument, that has used the FPU. */
#include "backends/boards/board.h"

#define KEPT __attribute__((noinline, used))
#define ESCAPE(pointer) __asm__ __volatile__("" : : "r"(pointer) : "memory")

static volatile int ticks;
static volatile float level = 1;

KEPT void tick(void) {
  char space[600];
  ESCAPE(space);
  ++ticks;
}

KEPT void wait(int with_float) {
  char space[2000];
  if (with_float) level = level * level;
  board_start_timer(10, tick);
  while (ticks < 20) ESCAPE(space);
  board_stop_timer();
  ESCAPE(space);
}

int main(int count, char** words) {
  wait(count > 1);
  ESCAPE(words);
  return 0;
}
