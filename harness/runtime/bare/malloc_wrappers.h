/* What the linker's --wrap puts in front of the allocator of newlib, newlib-nano or picolibc. */
#ifndef HARNESS_RUNTIME_BARE_MALLOC_WRAPPERS_H
#define HARNESS_RUNTIME_BARE_MALLOC_WRAPPERS_H

#include <newlib.h>
#include <sys/lock.h>

#include "heap.h"
#include "stack_bounds.h"

#ifdef __cplusplus
extern "C" {
#endif

/* All of newlib, its stdio too, allocates through functions that take the thread's state first. */
#ifdef __PICOLIBC__
#define HARNESS_ALLOCATOR(name) #name
#define HARNESS_PARAMETERS(...) (__VA_ARGS__)
#define HARNESS_REAL(name, ...) harness_real_##name(__VA_ARGS__)
#define HARNESS_LOCK_HEAP() __LIBC_LOCK()
#define HARNESS_UNLOCK_HEAP() __LIBC_UNLOCK()
#else
#define HARNESS_ALLOCATOR(name) "_" #name "_r"
#define HARNESS_PARAMETERS(...) (void* thread, __VA_ARGS__)
#define HARNESS_REAL(name, ...) harness_real_##name(thread, __VA_ARGS__)
#define HARNESS_LOCK_HEAP() harness_lock_heap(thread)
#define HARNESS_UNLOCK_HEAP() harness_unlock_heap(thread)
void harness_lock_heap(void* thread) __asm__("__malloc_lock");
void harness_unlock_heap(void* thread) __asm__("__malloc_unlock");
#endif

/* NOLINTBEGIN(bugprone-macro-parentheses) */
#define HARNESS_WRAPPER(type, name, ...)                            \
  type harness_real_##name HARNESS_PARAMETERS(__VA_ARGS__) __asm__( \
      "__real_" HARNESS_ALLOCATOR(name));                           \
  type harness_wrap_##name HARNESS_PARAMETERS(__VA_ARGS__) __asm__( \
      "__wrap_" HARNESS_ALLOCATOR(name));                           \
  __attribute__((used)) type harness_wrap_##name HARNESS_PARAMETERS(__VA_ARGS__)
/* NOLINTEND(bugprone-macro-parentheses) */

/* The allocator's functions call one another, and only the program's own call counts. The library's
 * lock, which is recursive, guards this. */
static volatile unsigned harness_heap_calls;

/* `old` is what a realloc was given. A failure leaves it live, unless no bytes were asked for. */
HARNESS_OUT_OF_LINE void harness_note_block(void* old, void* block, size_t size) {
  if (block != NULL || size == 0) harness_freed(old);
  harness_allocated(block, size);
  if (block == NULL) return;
  const uintptr_t start = (uintptr_t)block;
  if (harness_heap.lowest == 0 || start < harness_heap.lowest) harness_heap.lowest = start;
  if (start + size > harness_heap.highest) harness_heap.highest = start + size;
}

#define HARNESS_ALLOCATE(old, size, call)                     \
  HARNESS_LOCK_HEAP();                                        \
  const unsigned outer_calls = harness_heap_calls;            \
  harness_heap_calls = outer_calls + 1;                       \
  void* const block = call;                                   \
  harness_heap_calls = outer_calls;                           \
  if (outer_calls == 0) harness_note_block(old, block, size); \
  HARNESS_UNLOCK_HEAP();                                      \
  return block

HARNESS_WRAPPER(void*, malloc, size_t size) {
  HARNESS_ALLOCATE(NULL, size, HARNESS_REAL(malloc, size));
}
HARNESS_WRAPPER(void*, calloc, size_t count, size_t size) {
  /* A product that wraps to 0 would hide the failure. */
  HARNESS_ALLOCATE(NULL, block == NULL ? (size_t)(count != 0 && size != 0) : count * size,
                   HARNESS_REAL(calloc, count, size));
}
HARNESS_WRAPPER(void*, realloc, void* old, size_t size) {
  HARNESS_ALLOCATE(old, size, HARNESS_REAL(realloc, old, size));
}
HARNESS_WRAPPER(void*, memalign, size_t alignment, size_t size) {
  HARNESS_ALLOCATE(NULL, size, HARNESS_REAL(memalign, alignment, size));
}
#ifdef __PICOLIBC__
HARNESS_WRAPPER(void*, aligned_alloc, size_t alignment, size_t size) {
  HARNESS_ALLOCATE(NULL, size, HARNESS_REAL(aligned_alloc, alignment, size));
}
#endif
HARNESS_WRAPPER(void, free, void* block) {
  HARNESS_LOCK_HEAP();
  if (harness_heap_calls == 0) harness_freed(block);
  HARNESS_REAL(free, block);
  HARNESS_UNLOCK_HEAP();
}

#ifdef __cplusplus
}
#endif

/* Keeps each wrapper in the image, so that a missing --wrap is an error of the linker's and not a
 * wrong figure. */
HARNESS_INLINE void harness_require_wrappers(void) {
#define HARNESS_REQUIRE(name) __asm__ __volatile__("" : : "r"(harness_wrap_##name))
  HARNESS_REQUIRE(malloc);
  HARNESS_REQUIRE(calloc);
  HARNESS_REQUIRE(realloc);
  HARNESS_REQUIRE(memalign);
  HARNESS_REQUIRE(free);
#ifdef __PICOLIBC__
  HARNESS_REQUIRE(aligned_alloc);
#endif
}

HARNESS_LINKER_SYMBOL(harness_board_heap, "__heap_start");
HARNESS_LINKER_SYMBOL(harness_board_heap_end, "__heap_end");
HARNESS_LINKER_SYMBOL(harness_xilinx_heap, "_heap_start");
HARNESS_LINKER_SYMBOL(harness_xilinx_heap_end, "_heap_end");
HARNESS_LINKER_SYMBOL(harness_cmsis_heap, "__end__");
HARNESS_LINKER_SYMBOL(harness_cmsis_heap_end, "__HeapLimit");
HARNESS_LINKER_SYMBOL(harness_stm32_heap_size, "_Min_Heap_Size");

/* What the linker script sets aside for the heap; 0 if it does not say. */
HARNESS_LOCAL size_t harness_heap_reserved(void) {
  static const char* const rows[][2] = {{harness_board_heap, harness_board_heap_end},
                                        {harness_xilinx_heap, harness_xilinx_heap_end},
                                        {harness_cmsis_heap, harness_cmsis_heap_end}};
  for (unsigned row = 0; row < sizeof rows / sizeof rows[0]; ++row) {
    const uintptr_t start = (uintptr_t)rows[row][0];
    const uintptr_t end = (uintptr_t)rows[row][1];
    if (start != 0 && end > start) return end - start;
  }
  return (uintptr_t)harness_stm32_heap_size;
}

#endif
