/* Linux without a C library: the thread pointer and the processor's own clock. */
#ifndef HARNESS_RUNTIME_CALLS_SYSTEM_H
#define HARNESS_RUNTIME_CALLS_SYSTEM_H

#include "../../core/system_call.h"
#include "stubs.h"

HARNESS_INLINE uintptr_t harness_thread_pointer(void) {
  uintptr_t pointer;
#if defined(__x86_64__)
  __asm__ __volatile__("mov %%fs:0, %0" : "=r"(pointer));
#elif defined(__aarch64__)
  __asm__ __volatile__("mrs %0, tpidr_el0" : "=r"(pointer));
#else
  __asm__ __volatile__("mrc p15, 0, %0, c13, c0, 3" : "=r"(pointer));
#endif
  return pointer;
}

/* A static program runs some code before it has one, and x86 would then fault in reading it. */
HARNESS_LOCAL int harness_has_thread_pointer(void) {
#if defined(__x86_64__)
  enum { HarnessGetFs = 0x1003 };
  uintptr_t base = 0;
  harness_call(__NR_arch_prctl, HarnessGetFs, (long)&base, 0);
  return base != 0;
#else
  return harness_thread_pointer() != 0;
#endif
}

#if defined(__x86_64__)
#define HARNESS_COUNTER_NAME "TSC"
#else
#define HARNESS_COUNTER_NAME "generic timer"
#endif

/* On 32-bit ARM the kernel lets a program read it only where it says that it has an event stream.
 */
HARNESS_INLINE int harness_has_counter(__attribute__((unused)) unsigned long capabilities) {
#if defined(__arm__)
  return (capabilities >> 21 & 1) != 0;
#else
  return 1;
#endif
}

HARNESS_INLINE uint64_t harness_counter(void) {
#if defined(__x86_64__)
  return __builtin_ia32_rdtsc();
#else
  uint64_t ticks;
#if defined(__aarch64__)
  __asm__ __volatile__("mrs %0, cntvct_el0" : "=r"(ticks));
#else
  __asm__ __volatile__("mrrc p15, 1, %Q0, %R0, c14" : "=r"(ticks));
#endif
  return ticks;
#endif
}

/* The program's new entry point. The loader passes a function for the C library to call at exit,
 * after all others; ours takes its place. harness_calls_boot returns the old entry point. It starts
 * with the mark of a branch target: HINT #34 is BTI c. */
/* clang-format off */
#if defined(__x86_64__)
__asm__(HARNESS_ASM_BEGIN(harness_calls_entry)
        "endbr64\n mov %rsp, %rdi\n mov %rdx, %rsi\n call harness_calls_boot\n"
        "lea harness_calls_finish(%rip), %rdx\n notrack jmp *%rax\n"
        HARNESS_ASM_END(harness_calls_entry)
        HARNESS_ASM_BEGIN(harness_calls_restorer)
        "mov $15, %eax\n syscall\n"
        HARNESS_ASM_END(harness_calls_restorer));
__attribute__((visibility("hidden"))) void harness_calls_restorer(void);
#elif defined(__aarch64__)
__asm__(HARNESS_ASM_BEGIN(harness_calls_entry)
        "hint #34\n mov x1, x0\n mov x0, sp\n bl harness_calls_boot\n"
        "mov x16, x0\n adr x0, harness_calls_finish\n br x16\n"
        HARNESS_ASM_END(harness_calls_entry));
#else
__asm__(".arm\n" HARNESS_ASM_BEGIN(harness_calls_entry)
        "mov r1, r0\n mov r0, sp\n bl harness_calls_boot\n"
        "mov r1, r0\n ldr r0, 2f\n 1: add r0, pc, r0\n bx r1\n 2: .word harness_calls_finish - (1b + 8)\n"
        HARNESS_ASM_END(harness_calls_entry) HARNESS_OWN_STATE);
#endif
/* clang-format on */

#endif
