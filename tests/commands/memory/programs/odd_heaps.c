/* Usage: odd_heaps SCENARIO [COUNT]. Allocations that cannot all be followed. */
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

static void* volatile block;
static char arena[4096];
static volatile int used;
static volatile int64_t wide = 0x500000010;

__attribute__((noipa)) void* take(int size) {
  used += size;
  return arena + used - size;
}

static inline __attribute__((always_inline)) void* grab(size_t size) {
  used += (int)size;
  return arena + used - size;
}

static void* (*volatile grab_by_call)(size_t) = grab;

/* Leaves the upper half of the register as it is. */
__attribute__((noipa)) void* take_narrowed(int64_t size) { return take((int)size); }

int main(int count, char** words) {
  const char* scenario = count > 1 ? words[1] : "";
  if (strcmp(scenario, "narrow") == 0) block = take_narrowed(wide);
  if (strcmp(scenario, "inlined") == 0) {
    block = grab_by_call(100);
    block = grab(200);
  }
  if (strcmp(scenario, "abort") == 0) {
    block = malloc(100);
    abort();
  }
  if (strcmp(scenario, "many") == 0) {
    for (int turn = atoi(words[2]); turn > 0; --turn) {
      block = malloc(16);
      free(block);
    }
    block = malloc(5000);
  }
  return 0;
}
