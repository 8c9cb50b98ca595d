/* The program and the firmware that the examples of the help name. Usage: kernel [TURNS] */

#include <harness/harness.h>
#include <stdlib.h>

#define APART __attribute__((noipa))

static volatile int samples[256];
static char pool[64];

APART int fir(int turns) {
  int sum = 0;
  for (int turn = 0; turn < turns; ++turn) {
    for (int index = 0; index < 256; ++index) sum += samples[index] * index;
  }
  return sum;
}

/* NOLINTBEGIN(readability-identifier-naming): FreeRTOS's names */
APART void* pvPortMalloc(size_t size) { return size <= sizeof pool ? pool : NULL; }
APART void vPortFree(void* block) { samples[0] = block == NULL; }
/* NOLINTEND(readability-identifier-naming) */

APART void on_key(void) { samples[1] = 0; }
APART void on_tick(void) { samples[2] = 0; }
APART void dispatch(void (*handler)(void)) { handler(); }
APART void idle(void) { samples[3] = 0; }

int main(int count, char** arguments) {
  void* volatile block = malloc(100);
  free(block);
  vPortFree(pvPortMalloc(24));
  dispatch(on_key);
  dispatch(on_tick);
  HARNESS_BEGIN("filter");
  const int sum = fir(count > 1 ? atoi(arguments[1]) : 4);
  HARNESS_END("filter");
  idle();
  return sum;
}
