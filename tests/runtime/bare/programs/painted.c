/* Frames of known size and known allocations. The first argument names the scenario. */
#include <malloc.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "backends/boards/board.h"
#include "harness/harness.h"

extern char stack_limit[] __asm__("__stack_start");
extern char stack_top[] __asm__("__stack_end");

/* How deep the last frame's array began. */
static volatile size_t reached;

#define FRAME(size)                                          \
  static __attribute__((noinline)) void frame_##size(void) { \
    volatile uint32_t words[(size) / 4];                     \
    for (unsigned i = 0; i < (size) / 4; ++i) words[i] = i;  \
    reached = (uintptr_t)stack_top - (uintptr_t)&words[0];   \
  }
FRAME(1024)
FRAME(2048)
FRAME(4096)
FRAME(6144)

static __attribute__((noinline)) void reserve_only(void) {
  char bytes[8192];
  HARNESS_KEEP(&bytes[0]);
}

static void frames(void) {
  frame_6144();
  const size_t deepest = reached;
  HARNESS_BEGIN("outer");
  frame_4096();
  for (int turn = 0; turn < 3; ++turn) {
    HARNESS_BEGIN_ITEMS("repeated", 10);
    turn == 1 ? frame_2048() : frame_1024();
    HARNESS_END("repeated");
  }
  HARNESS_BEGIN("inner");
  frame_1024();
  HARNESS_END("inner");
  HARNESS_BEGIN("empty");
  HARNESS_END("empty");
  HARNESS_END("outer");
  printf("inner %u deepest %u\n", (unsigned)reached, (unsigned)deepest);
}

/* Writes all of the stack but its last `spare` bytes. */
static __attribute__((noinline)) void fill(long spare) {
  const uintptr_t here = (uintptr_t)__builtin_frame_address(0);
  const uintptr_t goal = (uintptr_t)stack_limit + (uintptr_t)spare;
  volatile char* const bytes = (volatile char*)__builtin_alloca(here - goal);
  for (uintptr_t place = goal; place < (uintptr_t)bytes + (here - goal); ++place) {
    bytes[place - (uintptr_t)bytes] = 1;
  }
}

static void filled(long spare) {
  HARNESS_BEGIN("deep");
  fill(spare);
  HARNESS_END("deep");
  HARNESS_BEGIN("after");
  frame_1024();
  HARNESS_END("after");
}

/* Calls `function` with the stack pointer at `top`. */
static __attribute__((noinline)) void call_on(void* top, void (*function)(void)) {
#ifdef __aarch64__
  __asm__ __volatile__("mov x19, sp\nmov sp, %0\nblr %1\nmov sp, x19"
                       :
                       : "r"(top), "r"(function)
                       : "x0", "x1", "x2", "x3", "x4", "x5", "x6", "x7", "x8", "x9", "x10", "x11",
                         "x12", "x13", "x14", "x15", "x16", "x17", "x18", "x19", "x30", "cc",
                         "memory");
#else
  __asm__ __volatile__("mov r4, sp\nmov sp, %0\nblx %1\nmov sp, r4"
                       :
                       : "r"(top), "r"(function)
                       : "r0", "r1", "r2", "r3", "r4", "r12", "lr", "cc", "memory");
#endif
}

static void known_task(void) {
  HARNESS_REGION("known");
  frame_2048();
}

static void unknown_task(void) {
  HARNESS_REGION("unknown");
  frame_1024();
}

static void tasks(void) {
  static __attribute__((aligned(16))) char stacks[2][4096];
  static HarnessTask task;
  __attribute__((aligned(16))) char local[2048];
  harness_start(NULL);
  harness_watch_stack("worker", stacks[0], sizeof stacks[0]);
  call_on(stacks[1], known_task);
  printf("known %u\n", (unsigned)(reached - ((uintptr_t)stack_top - (uintptr_t)stacks[1])));
  call_on(stacks[1] + sizeof stacks[1], unknown_task);
  /* Painting below this task's stack would destroy the frame that calls it. */
  harness_task_switch(&task);
  call_on(local + sizeof local, unknown_task);
  harness_task_switch(HARNESS_MAIN_TASK);
}

static void brink_task(void) { HARNESS_REGION("brink"); }

/* A region at each distance from the end of a stack, and beyond it. */
static void brink(void) {
  static __attribute__((aligned(16))) char memory[3072];
  harness_start(NULL);
  harness_watch_stack("small", memory + 2048, 1024);
  for (size_t top = sizeof memory; top >= 2048; top -= 16) call_on(memory + top, brink_task);
  size_t changed = 0;
  for (size_t place = 0; place < 1024; ++place) changed += memory[place] != 0;
  printf("changed %u\n", (unsigned)changed);
}

static volatile unsigned ticks;

static void tick(void) {
  frame_2048();
  ++ticks;
}

static void interrupted(void) {
  harness_start(NULL);
  board_start_timer(100, tick);
  for (int turn = 0; turn < 20; ++turn) {
    HARNESS_REGION("waits");
    for (const unsigned before = ticks; ticks == before;) HARNESS_CLOBBER();
  }
  board_stop_timer();
}

/* Or the compiler would take the calls away. */
static void* kept(void* block) {
  __asm__ __volatile__("" : "+r"(block) : : "memory");
  return block;
}

static void allocations(void) {
  void* const first = kept(malloc(1001));
  void* second = kept(calloc(3, 111));
  void* const aligned = kept(memalign(256, 77));
  second = kept(realloc(second, 2003));
  free(first);
  free(kept(NULL));
  kept(realloc(second, 13));
  free(aligned);
  kept(strdup((const char*)kept("four")));
  kept(malloc((size_t)1 << 29));
}

/* 60 blocks of 1 to 60 bytes, freed in another order, 20 times; and then `last` of 10 bytes. */
static void pool(int last) {
  static char memory[200][24];
  for (int turn = 0; turn < 20; ++turn) {
    for (int i = 0; i < 60; ++i) harness_allocated(memory[turn * 7 + i], (size_t)i + 1);
    for (int i = 0; i < 60; ++i) harness_freed(memory[turn * 7 + i * 7 % 60]);
  }
  for (int i = 0; i < last; ++i) harness_allocated(memory[i], 10);
}

int main(int argc, char** argv) {
  const char* const scenario = argv[argc - 1];
  if (strcmp(scenario, "frames") == 0) frames();
  if (strcmp(scenario, "reserved") == 0) reserve_only();
  if (strcmp(scenario, "nearly") == 0) filled(64);
  if (strcmp(scenario, "overflow") == 0) filled(-256);
  if (strcmp(scenario, "tasks") == 0) tasks();
  if (strcmp(scenario, "brink") == 0) brink();
  if (strcmp(scenario, "interrupted") == 0) interrupted();
  if (strcmp(scenario, "heap") == 0) allocations();
  if (strcmp(scenario, "pool") == 0) pool(3);
  if (strcmp(scenario, "crowd") == 0) pool(70);
  return 0;
}
