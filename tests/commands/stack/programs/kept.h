#pragma once

#ifdef __clang__
#define KEPT __attribute__((noinline, used))
#else
#define KEPT __attribute__((noipa, used))
#endif

#define ESCAPE(pointer) __asm__ __volatile__("" : : "r"(pointer) : "memory")

/* A frame of at least `bytes` that stays while `work` runs. */
#define HOLDING(bytes, work) \
  char space[bytes];         \
  ESCAPE(space);             \
  work;                      \
  ESCAPE(space)
