/* A whole Cortex-M image: one handler serves two vectors, and one is an external interrupt's. */
#include "kept.h"

KEPT void filter(void) { HOLDING(256, (void)0); }
KEPT void on_fault(void) { HOLDING(16, (void)0); }
KEPT void on_tick(void) { HOLDING(64, filter()); }
KEPT void on_uart(void) { HOLDING(1024, filter()); }

KEPT int main(void) {
  HOLDING(128, filter());
  return 0;
}

KEPT void reset(void) {
  main();
  for (;;) ESCAPE(0);
}

__attribute__((used, section(".vectors"))) void (*const kVectors[40])(void) = {
    (void (*)(void))0x20004000, reset, on_fault, on_fault, [15] = on_tick, [37] = on_uart};
