/* Usage: running_out SCENARIO. Each runs out of memory in some way, and ends with status 0. */
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { Room = 1024 };
void* volatile kept;
static volatile size_t depth = 2 * Room;

/* It writes only the top of its frame, so that it harms nothing. */
__attribute__((noinline)) static void dive(void) {
  volatile char space[2 * Room];
  space[sizeof space - 1] = 0;
#ifdef __arm__
  __asm__ __volatile__("" : : : "lr"); /* a push shows where the stack is */
#endif
}

#ifdef __arm__
static void dive_on(char* top) {
  __asm__ __volatile__("mov r4, sp\n mov sp, %0\n blx %1\n mov sp, r4"
                       :
                       : "r"(top), "r"(dive)
                       : "r0", "r1", "r2", "r3", "r4", "r12", "lr", "memory");
}
#else
static void dive_on(char* top) { (void)top; }
#endif

/* As FreeRTOS has it. NOLINTNEXTLINE(readability-identifier-naming) */
__attribute__((noinline)) void* pvPortMalloc(size_t size) {
  static char arena[Room];
  static size_t used;
  if (size > sizeof arena - used) return NULL;
  used += size;
  return arena + used - size;
}

int main(int count, char** words) {
  static __attribute__((aligned(8))) char small[Room];
  static __attribute__((aligned(8))) char large[4 * Room];
  const char* const scenario = count > 1 ? words[1] : "";
  if (strcmp(scenario, "malloc") == 0) {
    while ((kept = malloc(5000)) != NULL) {
    }
  }
  if (strcmp(scenario, "sbrk") == 0) {
    while ((intptr_t)sbrk(Room) != -1) {
    }
  }
  if (strcmp(scenario, "rtos") == 0) {
    while ((kept = pvPortMalloc(depth / 128)) != NULL) {
    }
  }
  if (strcmp(scenario, "stack") == 0) dive();
  if (strcmp(scenario, "array") == 0) dive_on(small + sizeof small);
  if (strcmp(scenario, "block") == 0) dive_on((char*)(kept = malloc(Room)) + Room);
  if (strcmp(scenario, "reused") == 0) { /* the small stack starts where the large one has been */
    dive_on((char*)(kept = malloc(sizeof large)) + sizeof large);
    free(kept);
    kept = malloc(sizeof large / 2);
    dive_on((char*)(kept = malloc(Room)) + Room);
  }
  if (strcmp(scenario, "task") == 0) dive_on((char*)pvPortMalloc(depth / 4) + Room / 2);
  if (strcmp(scenario, "fits") == 0) {
    dive_on(large + sizeof large);
    dive_on((char*)(kept = malloc(sizeof large)) + sizeof large);
  }
  if (strcmp(scenario, "impossible") == 0) kept = malloc(SIZE_MAX / (depth / 512));
  if (strcmp(scenario, "both") == 0) kept = pvPortMalloc(depth / 4);
  if (strcmp(scenario, "little") == 0 || strcmp(scenario, "both") == 0) kept = malloc(100);
  return 0;
}
