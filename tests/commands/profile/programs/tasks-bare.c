/* Usage: tasks yield|preempt|fault. A scheduler of two tasks, for a Cortex-M3 or later. */
#include <string.h>

#include "backends/boards/board.h"
#include "harness/firmware.h"

#define KEPT __attribute__((noinline, used))
#define ICSR (*(volatile uint32_t*)0xe000ed04U)

enum { StackWords = 256, SavedWords = 10, StackedWords = 8 };

static HarnessTask second_task;
static uint32_t second_stack[StackWords] __attribute__((aligned(8)));
static uint32_t* other_pointer;
static int second_runs;
static volatile int has_finished;
static volatile int yields;
static volatile int sink;

KEPT uint32_t* choose(uint32_t* pointer) {
  uint32_t* const next = other_pointer;
  other_pointer = pointer;
  second_runs = !second_runs;
  harness_task_switch(second_runs ? &second_task : HARNESS_MAIN_TASK);
  return next;
}

__attribute__((naked, used)) void PendSV_Handler(void) {  // NOLINT(*-identifier-naming)
  __asm__("push {r3-r11, lr}; mov r0, sp; bl choose; mov sp, r0; pop {r3-r11, pc}");
}

KEPT void give_way(void) {
  ICSR = 1U << 28;
  __asm__ volatile("dsb; isb");
}

KEPT void leaf(void) { ++sink; }

KEPT void works(int turns) {
  for (int turn = 0; turn < turns; ++turn) {
    leaf();
    if (yields && turn % 1000 == 0) give_way();
  }
}

KEPT void second(void) {
  works(20000);
  has_finished = 1;
  for (;;) give_way();
}

KEPT void faults(void) { *(volatile int*)0xffffff00U = 1; }

int main(int count, char** words) {
  uint32_t* const stacked = second_stack + StackWords - StackedWords;
  stacked[6] = (uint32_t)second & ~1U;
  stacked[7] = 1U << 24;     /* Thumb */
  stacked[-1] = 0xfffffff9U; /* back to a thread on the main stack pointer */
  other_pointer = stacked - SavedWords;
  yields = count < 2 || strcmp(words[1], "preempt") != 0;
  if (!yields) board_start_timer(7, give_way);
  works(30000);
  while (!has_finished) give_way();
  board_stop_timer();
  if (count > 1 && strcmp(words[1], "fault") == 0) faults();
  return 0;
}
