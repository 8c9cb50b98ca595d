/* Two tasks on a Cortex-M, switched as FreeRTOS does it. The second uses the FPU.
   Prints the top of each painted stack and the bytes that were written. */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

enum { Words = 1024, SavedWords = 9, FrameWords = 8 };
#define PAINT 0xa5a5a5a5u

static uint32_t stacks[2][Words] __attribute__((aligned(8)));
static uint32_t* pointers[2];
static int current = -1;
static volatile float number = 1;

__attribute__((used)) uint32_t* next_task(uint32_t* pointer) {
  if (current >= 0) pointers[current] = pointer;
  current = (current + 1) % 2;
  return pointers[current];
}

/* NOLINTNEXTLINE(readability-identifier-naming): the name is CMSIS's */
__attribute__((naked)) void PendSV_Handler(void) {
  __asm__(
      "mrs r0, psp\n cbz r0, 1f\n"
      "tst lr, #16\n it eq\n vstmdbeq r0!, {s16-s31}\n stmdb r0!, {r4-r11, lr}\n"
      "1: bl next_task\n"
      "ldmia r0!, {r4-r11, lr}\n tst lr, #16\n it eq\n vldmiaeq r0!, {s16-s31}\n"
      "msr psp, r0\n bx lr");
}

static void yield(void) {
  *(volatile uint32_t*)0xe000ed04 = 1u << 28;
  __asm__ __volatile__("dsb\n isb" : : : "memory");
}

__attribute__((noinline)) static void wait_deep(void) {
  volatile char space[2000];
  space[0] = 1;
  yield();
  space[1] = space[0];
}

static void first(void) {
  for (int turn = 0; turn < 3; ++turn) wait_deep();
  int used[2];
  for (int task = 0; task < 2; ++task) {
    int word = 0;
    while (stacks[task][word] == PAINT) ++word;
    used[task] = (Words - word) * 4;
  }
  for (int task = 0; task < 2; ++task)
    printf("task %p %d\n", (void*)(stacks + task + 1), used[task]);
  exit(0);
}

static void second(void) {
  for (;;) {
    number = number * 1.5f;
    wait_deep();
  }
}

int main(void) {
  for (int task = 0; task < 2; ++task) {
    for (int word = 0; word < Words; ++word) stacks[task][word] = PAINT;
    uint32_t* const frame = stacks[task] + Words - FrameWords;
    for (int word = -SavedWords; word < FrameWords; ++word) frame[word] = 0;
    frame[7] = 1u << 24;
    frame[6] = (uint32_t)(task == 0 ? first : second) & ~1u;
    frame[-1] = 0xfffffffdu;
    pointers[task] = frame - SavedWords;
  }
  __asm__ __volatile__("msr psp, %0" : : "r"(0));
  yield();
  return 1;
}
