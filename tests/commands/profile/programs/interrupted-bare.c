#include "backends/boards/board.h"

#define KEPT __attribute__((noinline, used))

static volatile int ticks;
static volatile int sink;

KEPT void leaf(void) { ++sink; }

KEPT void tick(void) {
  if (++ticks == 25) board_stop_timer();
}

KEPT void works(void) {
  for (int turn = 0; turn < 100000; ++turn) leaf();
}

int main(int count, char** words) {
  (void)words;
  if (count > 1) board_start_timer(7, tick);
  works();
  return 0;
}
