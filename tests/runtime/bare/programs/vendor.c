/* Firmware for a Cortex-M with no C library and no constructors, for a vendor's linker script. Its
 * stack is the 2,048 bytes below 0x20002000. */
#include "harness/harness.h"

void reset(void);

static __attribute__((noinline, unused)) void frame(void) {
  volatile uint32_t words[256];
  for (unsigned i = 0; i < 256; ++i) words[i] = i;
  HARNESS_KEEP(words[0]);
}

void reset(void) {
#ifdef BY_CALL
  harness_watch_stack(NULL, (void*)0x20001800, 2048);
#endif
#ifndef TOO_LATE
  HARNESS_BEGIN("work");
  frame();
  HARNESS_END("work");
#endif
  harness_report();
  /* SYS_EXIT, for a program that has ended well. */
  __asm__ __volatile__("mov r1, %0\nmovs r0, #0x18\nbkpt #0xab" : : "r"(0x20026) : "r0", "r1");
}

__attribute__((used, section(".vectors"))) static const struct {
  uintptr_t stack;
  void (*start)(void);
} kVectors = {0x20002000, reset};
