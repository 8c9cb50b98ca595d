/* What newlib needs beyond system calls. */
#ifndef HARNESS_BOARDS_COMMON_NEWLIB_H
#define HARNESS_BOARDS_COMMON_NEWLIB_H

#include <stdlib.h>

#include "linkage.h"
#include "newlib_formats.h"

extern char board_destructors[] __asm__("__fini_array_start");
extern char board_destructors_end[] __asm__("__fini_array_end");
BOARD_EXTERN void board_run_destructors(void) __asm__("__libc_fini_array");

/* The library calls these beside the arrays. */
BOARD_SUPPLY("_init", void board_init_section(void)) {}
BOARD_SUPPLY("_fini", void board_fini_section(void)) {}

static void board_start_library(void) {
  if ((uintptr_t)board_destructors_end - (uintptr_t)board_destructors != 0) {
    atexit(board_run_destructors);
  }
}

/* exit() has flushed every stream. */
static void board_stop_library(void) {}

#endif
