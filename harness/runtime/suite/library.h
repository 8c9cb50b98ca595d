/* What the hooks know of the objects of Google Benchmark 1.7 to 1.9, and of the C++ library's. */
#ifndef HARNESS_RUNTIME_SUITE_LIBRARY_H
#define HARNESS_RUNTIME_SUITE_LIBRARY_H

#include <stdint.h>

/* The start of a benchmark::State. */
typedef struct HarnessState {
  int64_t iterations_left;
  int64_t batch_leftover; /* by how much the last batch went beyond the iterations */
  int64_t iterations;
} HarnessState;

/* A benchmark::internal::ThreadTimer. The times are the bits of doubles. */
typedef struct HarnessTimer {
  uint8_t measures_process;
  uint8_t is_running;
  uint64_t real_start;
  uint64_t cpu_start;
  uint64_t used[3]; /* real, CPU and manual time */
} HarnessTimer;

#define HARNESS_INFINITY 0x7ff0000000000000U
#define HARNESS_MINUS_INFINITY 0xfff0000000000000U

/* More words than State's constructor has arguments. */
typedef uintptr_t HarnessConstructor(uintptr_t, uintptr_t, uintptr_t, uintptr_t, uintptr_t,
                                     uintptr_t, uintptr_t, uintptr_t, uintptr_t, uintptr_t,
                                     uintptr_t, uintptr_t);

typedef struct HarnessArguments {
  uintptr_t iterations; /* the low word */
  uint32_t threads;
  HarnessTimer* timer;
} HarnessArguments;

/* They are (this, [name,] iterations, ranges, thread, threads, timer, ...). On 32-bit ARM the
 * iterations take the third and fourth word, with or without a name. */
static inline HarnessArguments harness_read_arguments(const uintptr_t* words, int has_name) {
  const int is_wide = sizeof(uintptr_t) == 8;
  const uintptr_t* const iterations = &words[is_wide && !has_name ? 1 : 2];
  const uintptr_t* const ranges = iterations + (is_wide ? 1 : 2);
  /* NOLINTNEXTLINE(performance-no-int-to-ptr) */
  const HarnessArguments read = {*iterations, (uint32_t)ranges[2], (HarnessTimer*)ranges[3]};
  return read;
}

/* The characters of a std::string. libstdc++ starts with the pointer to them. libc++ keeps a short
 * string after its first byte, whose lowest bit marks a long one. */
static inline const char* harness_text_of(const void* string, int uses_libcxx) {
  const char* const* const words = (const char* const*)string;
  if (!uses_libcxx) return words[0];
  return (*(const uint8_t*)string & 1U) != 0 ? words[2] : (const char*)string + 1;
}

#endif
