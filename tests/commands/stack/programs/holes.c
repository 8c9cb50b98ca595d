/* One function for each kind of hole. BUFFER is the size of a local behind a pointer. */
#include "kept.h"

#ifndef BUFFER
#define BUFFER 64
#endif

static volatile unsigned amount = 300;

KEPT void leaf(void) { HOLDING(400, (void)0); }
KEPT void on_key(void) { HOLDING(32, (void)0); }
KEPT void on_tick(void) { HOLDING(BUFFER, (void)0); }

void (*volatile handlers[])(void) = {on_key, on_tick};

KEPT void dispatch(void) { HOLDING(100, handlers[amount % 7 == 6]()); }
KEPT void forwards(void) { handlers[0](); }
KEPT void recurse(int depth) { HOLDING(96, depth > 1 ? recurse(depth - 1) : leaf()); }

KEPT void ping(int depth);
KEPT void pong(int depth) { HOLDING(48, ping(depth - 1)); }
KEPT void ping(int depth) { HOLDING(80, depth > 1 ? pong(depth) : leaf()); }

KEPT void grows(void) {
  char* space = __builtin_alloca(amount);
  ESCAPE(space);
  leaf();
  ESCAPE(space);
}

KEPT void varies(void) { HOLDING(amount, leaf()); }

int main(int count, char** words) {
  dispatch();
  forwards();
  recurse(10);
  ping(4);
  grows();
  varies();
  ESCAPE(words);
  return count - 1;
}
