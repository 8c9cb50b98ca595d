/* HARNESS_SEND_ITEMS(count) is a pause that also tells an exact engine the items of the call that
 * begins next, where there is no runtime to do so.
 *
 * A count that the compiler knows is written into the marker's note, and costs no code. Any other
 * is sent bit by bit. The loop is assembly, so that the compiler spends one register on it and
 * treats the code around it as it would without. */
#ifndef HARNESS_CORE_ITEMS_H
#define HARNESS_CORE_ITEMS_H

#include "marker.h"

/* The first part goes to 4855 if the lowest bit is set, and the second to 4854 if any are left. */
#if defined(__x86_64__)
#define HARNESS_TEST_BIT "shr %0\njc 4855f\n"
#define HARNESS_SKIP "jmp 4856f\n"
#define HARNESS_NEXT_BIT "jnz 4854b\n"
#elif defined(__aarch64__)
#define HARNESS_TEST_BIT "tbnz %0, #0, 4855f\n"
#define HARNESS_SKIP "b 4856f\n"
#define HARNESS_NEXT_BIT "lsr %0, %0, #1\ncbnz %0, 4854b\n"
#elif defined(__arm__)
#define HARNESS_TEST_BIT ".syntax unified\nlsrs %0, %0, #1\nbcs 4855f\n"
#define HARNESS_SKIP "b 4856f\n"
#define HARNESS_NEXT_BIT "bne 4854b\n"
#elif defined(__riscv)
#define HARNESS_TEST_BIT "andi t1, %0, 1\nbnez t1, 4855f\n"
#define HARNESS_SKIP "j 4856f\n"
#define HARNESS_NEXT_BIT "srli %0, %0, 1\nbnez %0, 4854b\n"
#endif

#ifdef __riscv
#define HARNESS_LOOP_CHANGES "t1"
#define HARNESS_BARE_CONSTANT "%0"
#else
#define HARNESS_LOOP_CHANGES "cc"
#define HARNESS_BARE_CONSTANT "%c0"
#endif

#ifdef __cplusplus
#define HARNESS_WORD(value) static_cast<uintptr_t>(value)
#else
#define HARNESS_WORD(value) ((uintptr_t)(value))
#endif

/* A marker within an asm that has operands. */
#define HARNESS_MARKER_TEXT(type, name) \
  "4851: " HARNESS_MARKER_INSTRUCTION "\n" HARNESS_NOTE_AS("%%note", type, "4851b", name)

/* clang-format off */
#define HARNESS_SEND_WORD(first, word)                                     \
  __extension__({                                                          \
    uintptr_t harness_bits = HARNESS_WORD(word);                           \
    __asm__ __volatile__(first                                             \
                         "4854: " HARNESS_TEST_BIT                         \
                         HARNESS_MARKER_TEXT(HARNESS_MARKER_BITS, "0")     \
                         HARNESS_SKIP                                      \
                         "4855: " HARNESS_MARKER_TEXT(HARNESS_MARKER_BITS, "1") \
                         "4856: " HARNESS_NEXT_BIT                         \
                         HARNESS_MARKER_TEXT(HARNESS_MARKER_ITEMS, "")     \
                         : "+" HARNESS_LOW_REGISTER(harness_bits)          \
                         :                                                 \
                         : HARNESS_LOOP_CHANGES, "memory");                \
  })
/* clang-format on */

#define HARNESS_SEND_LOW(count) \
  HARNESS_SEND_WORD(HARNESS_MARKER_TEXT(HARNESS_MARKER_PAUSE, ""), count)

#if UINTPTR_MAX > UINT32_MAX
#define HARNESS_SEND_VARIABLE(count) HARNESS_SEND_LOW(count)
#else
#define HARNESS_16_ZEROS HARNESS_MARKER_TEXT(HARNESS_MARKER_BITS, "0000000000000000")
#define HARNESS_SEND_VARIABLE(count) \
  HARNESS_SEND_LOW(count);           \
  if ((count) >> 32 != 0) HARNESS_SEND_WORD(HARNESS_16_ZEROS HARNESS_16_ZEROS, (count) >> 32)
#endif

#ifndef HARNESS_MARKER_INSTRUCTION
#define HARNESS_SEND_ITEMS(count) HARNESS_MARK(HARNESS_MARKER_PAUSE, "")
#elif defined(__OPTIMIZE__)
#define HARNESS_SEND_ITEMS(count)                                                         \
  if (__builtin_constant_p(count) && (count) <= INT32_MAX) {                              \
    __asm__ __volatile__(HARNESS_MARKER_TEXT(HARNESS_MARKER_ITEMS, HARNESS_BARE_CONSTANT) \
                         :                                                                \
                         : "i"(HARNESS_WORD(count))                                       \
                         : "memory");                                                     \
  } else {                                                                                \
    HARNESS_SEND_VARIABLE(count);                                                         \
  }                                                                                       \
  (void)0
#else
#define HARNESS_SEND_ITEMS(count) HARNESS_SEND_VARIABLE(count)
#endif

#endif
