/* Usage: blocks SCENARIO. Allocations of known sizes, from the C library and from a pool. */
#include <malloc.h>
#include <stdlib.h>
#include <string.h>

#define KEPT __attribute__((noinline, used))

static void* volatile blocks[64];
static void (*volatile release)(void*) = free;

KEPT void hoard(void) {
  for (int index = 0; index < 10; ++index) blocks[index] = malloc(100);
}

KEPT void grow(void) {
  blocks[10] = calloc(7, 11);
  blocks[10] = realloc(blocks[10], 3000);
  blocks[10] = realloc(blocks[10], 500);
}

KEPT void leak(void) {
  blocks[11] = malloc(33);
  blocks[12] = memalign(64, 200);
}

static char arena[4096];
static volatile size_t used;
static volatile int handle;

KEPT void* pool_take(volatile int* pool, size_t size) {
  *pool += 1;
  used += size;
  return used <= sizeof arena ? arena + used - size : NULL;
}

KEPT void pool_give(volatile int* pool, void* block) {
  *pool -= 1;
  blocks[63] = block;
}

KEPT void pool_reset(void) {
  handle = 0;
  used = 0;
}

KEPT void use_pool(void) {
  blocks[0] = pool_take(&handle, 1000);
  blocks[1] = pool_take(&handle, 24);
  pool_give(&handle, blocks[0]);
  blocks[2] = pool_take(&handle, 300);
  pool_reset();
  blocks[3] = pool_take(&handle, 8);
}

int main(int count, char** words) {
  const char* scenario = count > 1 ? words[1] : "";
  if (strcmp(scenario, "heap") == 0) {
    hoard();
    grow();
    for (int index = 0; index <= 10; ++index) release(blocks[index]);
    leak();
  }
  if (strcmp(scenario, "pool") == 0) use_pool();
  if (strcmp(scenario, "greedy") == 0) blocks[0] = malloc(0x10000000);
  return 0;
}
