/* Where the stack is, by the symbols that linker scripts usually define. */
#ifndef HARNESS_RUNTIME_BARE_STACK_BOUNDS_H
#define HARNESS_RUNTIME_BARE_STACK_BOUNDS_H

#include "state.h"

/* Its address is 0 if the script does not have it. */
/* NOLINTNEXTLINE(bugprone-macro-parentheses) */
#define HARNESS_LINKER_SYMBOL(name, symbol) extern char name[] __asm__(symbol) __attribute__((weak))

HARNESS_LINKER_SYMBOL(harness_board_limit, "__stack_start");
HARNESS_LINKER_SYMBOL(harness_board_top, "__stack_end");
HARNESS_LINKER_SYMBOL(harness_pico_limit, "__StackBottom");
HARNESS_LINKER_SYMBOL(harness_cmsis_limit, "__StackLimit");
HARNESS_LINKER_SYMBOL(harness_cmsis_top, "__StackTop");
HARNESS_LINKER_SYMBOL(harness_xilinx_limit, "_stack_end");
HARNESS_LINKER_SYMBOL(harness_xilinx_top, "_stack");
HARNESS_LINKER_SYMBOL(harness_el3_limit, "_el3_stack_end");
HARNESS_LINKER_SYMBOL(harness_el3_top, "__el3_stack");
HARNESS_LINKER_SYMBOL(harness_el1_limit, "_el1_stack_end");
HARNESS_LINKER_SYMBOL(harness_el1_top, "__el1_stack");
HARNESS_LINKER_SYMBOL(harness_stm32_top, "_estack");
HARNESS_LINKER_SYMBOL(harness_stm32_size, "_Min_Stack_Size");
HARNESS_LINKER_SYMBOL(harness_picolibc_top, "__stack");
HARNESS_LINKER_SYMBOL(harness_picolibc_size, "__stack_size");

/* Returns whether a pair of symbols encloses `pointer`, which shows that they mean what they
 * usually do. */
HARNESS_OUT_OF_LINE int harness_find_bounds(uintptr_t pointer, uintptr_t* limit, uintptr_t* top) {
  /* A limit or a size, and the top. The Pico SDK's __StackLimit is not its stack's. */
  static const char* const rows[][3] = {{harness_board_limit, NULL, harness_board_top},
                                        {harness_pico_limit, NULL, harness_cmsis_top},
                                        {harness_cmsis_limit, NULL, harness_cmsis_top},
                                        {harness_xilinx_limit, NULL, harness_xilinx_top},
                                        {harness_el3_limit, NULL, harness_el3_top},
                                        {harness_el1_limit, NULL, harness_el1_top},
                                        {NULL, harness_stm32_size, harness_stm32_top},
                                        {NULL, harness_picolibc_size, harness_picolibc_top}};
  for (unsigned row = 0; row < sizeof rows / sizeof rows[0]; ++row) {
    const uintptr_t size = (uintptr_t)rows[row][1];
    const uintptr_t high = (uintptr_t)rows[row][2];
    const uintptr_t low = size != 0 ? high - size : (uintptr_t)rows[row][0];
    if (low == 0 || pointer < low || pointer >= high) continue;
    *limit = low;
    *top = high;
    return 1;
  }
  return 0;
}

#endif
