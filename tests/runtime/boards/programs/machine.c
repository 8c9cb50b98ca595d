/* Interrupts and faults on a board. The first argument names what to try. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "backends/boards/board.h"

#ifdef __aarch64__
#define COUNT_DOWN "1: subs %0, %0, #1\nb.ne 1b\n"
#define SET_VECTORS "fmov d0, %1\nmov v8.d[1], %1\nfmov d31, %1\n"
#define GET_VECTORS "fmov %0, d0\nmov %1, v8.d[1]\nand %0, %0, %1\nfmov %1, d31\nand %0, %0, %1\n"
#define VECTORS "v0", "v8", "v31",
#define LOAD "ldr w0, [%0]"
#else
#define COUNT_DOWN ".syntax unified\n1: subs %0, %0, #1\nbne 1b\n"
#define LOAD "ldr r0, [%0]"
#if __ARM_ARCH_PROFILE == 'A'
#define SET_VECTORS "vmov s0, %1\nvmov d31, %1, %1\n"
#define GET_VECTORS "vmov %0, s0\nvmov.32 %1, d31[0]\nand %0, %0, %1\n"
#define VECTORS "d0", "d31",
#elif defined(__ARM_FP)
#define SET_VECTORS "vmov s0, %1\n"
#define GET_VECTORS "vmov %0, s0\n"
#define VECTORS "s0",
#else
#define SET_VECTORS "mov r12, %1\n"
#define GET_VECTORS "mov %0, r12\n"
#define VECTORS "r12",
#endif
#endif

static volatile int ticks;

/* Leaves `value` in registers that a function need not keep, runs two instructions for each turn,
 * and returns the bits that all those registers still have. */
__attribute__((noinline)) static uintptr_t spin(uintptr_t turns, uintptr_t value) {
  __asm__ __volatile__(SET_VECTORS COUNT_DOWN GET_VECTORS
                       : "+r"(turns), "+r"(value)
                       :
                       : VECTORS "cc");
  return turns;
}

static void tick(void) {
  ticks = ticks + 1;
  spin(1, 0);
}

static int try_timer(uint32_t period) {
  if (!board_start_timer(period, tick)) return 1;
  const uintptr_t kept = spin(1050000 / 2, 0xbeef);
  board_stop_timer();
  const int at_stop = ticks;
  spin(500000, 0);
  printf("%d %d %x\n", at_stop, ticks, (unsigned)kept);
  return 0;
}

#ifdef WITH_HANDLERS
void board_interrupt(uint32_t number) { printf("interrupt %d\n", (int)number); }

#if __ARM_ARCH_PROFILE == 'M'
/* NOLINTBEGIN(readability-identifier-naming): the names are those of CMSIS. */
void Interrupt7_Handler(void) { puts("named"); }
void SVC_Handler(void) { *(volatile uint32_t*)0xe000ed04 = 1U << 28; /* pends PendSV */ }
void PendSV_Handler(void) { puts("PendSV"); }
/* NOLINTEND(readability-identifier-naming) */
#endif
#endif

static int try_interrupt(uint32_t number) {
  board_enable_interrupt(number);
  board_raise_interrupt(number);
  spin(100, 0);
  return 0;
}

/* The labels tell the test where each fault is. */
__attribute__((noinline, noreturn)) static void load(uintptr_t address) {
  __asm__ __volatile__("bad_load: " LOAD : : "r"(address) : "r0");
  exit(0);
}

__attribute__((noinline, noreturn)) static void undefined(void) {
  __asm__ __volatile__("bad_instruction: udf #0");
  exit(0);
}

static void lose_stack(uintptr_t address) {
  __asm__ __volatile__("mov sp, %0" : : "r"(address));
  load(address);
}

static uintptr_t exception_level(void) {
  uintptr_t level = 0;
#ifdef __aarch64__
  __asm__("mrs %0, currentel" : "=r"(level));
#endif
  return level / 4;
}

int main(int argc, char** argv) {
  const uint32_t number = argc > 2 ? (uint32_t)strtoul(argv[2], NULL, 0) : 0;
  if (strcmp(argv[1], "timer") == 0) return try_timer(number);
  if (strcmp(argv[1], "interrupt") == 0) return try_interrupt(number);
  if (strcmp(argv[1], "load") == 0) load(number);
  if (strcmp(argv[1], "undefined") == 0) undefined();
  if (strcmp(argv[1], "stack") == 0) lose_stack(number);
  if (strcmp(argv[1], "call") == 0) ((void (*)(void))(uintptr_t)number)();
  if (strcmp(argv[1], "svc") == 0) __asm__ __volatile__("svc #0" : : : "memory");
  return (int)exception_level();
}
