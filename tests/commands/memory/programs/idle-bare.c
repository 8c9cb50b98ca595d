/* main has no frame, as an idle loop has none. */
#include <stdint.h>

static volatile int ticks;

/* NOLINTNEXTLINE(readability-identifier-naming): the name is CMSIS's */
void SysTick_Handler(void) {
  volatile char space[3000];
  space[0] = 1;
  ticks += space[0];
}

int main(void) {
  volatile uint32_t* const systick = (volatile uint32_t*)0xe000e010;
  systick[1] = 1000;
  systick[0] = 7;
  while (ticks < 3) {
  }
  systick[0] = 0;
  return 0;
}
