/* KNOWN_LOOP(n) is 2n + 1 instructions, n of them branches, for a constant n below 256. */
#ifndef KNOWN_LOOP_H
#define KNOWN_LOOP_H

#if defined(__x86_64__)
#define KNOWN_LOOP(n) __asm__ volatile("mov $" #n ", %%ecx; 1: dec %%ecx; jnz 1b" : : : "rcx", "cc")
#elif defined(__aarch64__)
#define KNOWN_LOOP(n) \
  __asm__ volatile("mov x9, #" #n "; 1: subs x9, x9, #1; b.ne 1b" : : : "x9", "cc")
#elif defined(__arm__)
#define KNOWN_LOOP(n) \
  __asm__ volatile(".syntax unified; movs r3, #" #n "; 1: subs r3, #1; bne 1b" : : : "r3", "cc")
#elif defined(__riscv)
#define KNOWN_LOOP(n) __asm__ volatile("li t1, " #n "; 1: addi t1, t1, -1; bnez t1, 1b" : : : "t1")
#endif

#endif
