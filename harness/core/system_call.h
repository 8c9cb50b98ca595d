/* Linux's system calls, for the code that harness adds to a linked program. That has no C library,
 * so `errno` is never touched. */
#ifndef HARNESS_CORE_SYSTEM_CALL_H
#define HARNESS_CORE_SYSTEM_CALL_H

#include <asm/unistd.h>
#include <stdint.h>

#include "compiler.h"

#ifdef __riscv
#define HARNESS_SYSTEM_CALL "ecall"
#else
#define HARNESS_SYSTEM_CALL "svc #0"
#endif

/* Returns minus the error's number on failure. */
HARNESS_OUT_OF_LINE long harness_system(long number, long first, long second, long third,
                                        long fourth, long fifth, long sixth) {
#if defined(__x86_64__)
  register long in_r10 __asm__("r10") = fourth;
  register long in_r8 __asm__("r8") = fifth;
  register long in_r9 __asm__("r9") = sixth;
  __asm__ __volatile__("syscall"
                       : "+a"(number)
                       : "D"(first), "S"(second), "d"(third), "r"(in_r10), "r"(in_r8), "r"(in_r9)
                       : "rcx", "r11", "memory");
  return number;
#else
#if defined(__aarch64__)
#define HARNESS_REGISTER(number) __asm__("x" #number)
  register long in_number __asm__("x8") = number;
#elif defined(__riscv)
#define HARNESS_REGISTER(number) __asm__("a" #number)
  register long in_number __asm__("a7") = number;
#else
#define HARNESS_REGISTER(number) __asm__("r" #number)
  register long in_number __asm__("r7") = number;
#endif
  register long in_0 HARNESS_REGISTER(0) = first;
  register long in_1 HARNESS_REGISTER(1) = second;
  register long in_2 HARNESS_REGISTER(2) = third;
  register long in_3 HARNESS_REGISTER(3) = fourth;
  register long in_4 HARNESS_REGISTER(4) = fifth;
  register long in_5 HARNESS_REGISTER(5) = sixth;
  __asm__ __volatile__(HARNESS_SYSTEM_CALL
                       : "+r"(in_0)
                       : "r"(in_number), "r"(in_1), "r"(in_2), "r"(in_3), "r"(in_4), "r"(in_5)
                       : "memory");
  return in_0;
#endif
}

HARNESS_INLINE long harness_call(long number, long first, long second, long third) {
  return harness_system(number, first, second, third, 0, 0, 0);
}

/* `clock` is 0 for the time of day, 1 for the monotonic one, and 2 and 3 for the CPU time of the
 * process and the thread. */
HARNESS_LOCAL uint64_t harness_nanoseconds(long clock) {
  unsigned long time[2] = {0, 0};
  harness_call(__NR_clock_gettime, clock, (long)time, 0);
  return (uint64_t)time[0] * 1000000000U + time[1];
}

#endif
