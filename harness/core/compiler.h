/* Attributes of GCC and Clang that the runtime relies on. */
#ifndef HARNESS_CORE_COMPILER_H
#define HARNESS_CORE_COMPILER_H

#define HARNESS_INLINE static inline __attribute__((always_inline, unused))
#define HARNESS_LOCAL static __attribute__((unused))
#define HARNESS_OUT_OF_LINE static __attribute__((noinline, unused))
/* For a header that every user includes: without `inline`, GCC emits it even where it is not used.
 */
#ifdef __OPTIMIZE__
#define HARNESS_IF_USED HARNESS_OUT_OF_LINE
#else
#define HARNESS_IF_USED static inline __attribute__((unused))
#endif
#define HARNESS_LIKELY(condition) __builtin_expect(!!(condition), 1)

/* An entry point. Protected, so that each shared library calls its own copy directly and a call
 * costs what it was calibrated at; weak, so that two copies in one program are no error. */
#define HARNESS_ENTRY __attribute__((noinline, nothrow, weak, visibility("protected")))

#endif
