/* A program's life on any board: memory, constructors, the heap, and exit.
 *
 * The reset code of a core calls board_start, main and exit in turn. It does so from assembly, so
 * that no optimisation can fold main into start-up. */
#ifndef HARNESS_BOARDS_COMMON_PROGRAM_H
#define HARNESS_BOARDS_COMMON_PROGRAM_H

#include "arguments.h"
#include "clock.h"
#include "fatal.h"
#include "files.h"

#ifdef __PICOLIBC__
#include "picolibc.h"
#else
#include "newlib.h"
#endif

/* Tells `harness` which target the image is for. */
__asm__(
    ".pushsection .note.harness, \"\", %note\n"
    ".balign 4\n"
    ".long 8, 2f - 1f, 17\n"
    ".asciz \"harness\"\n"
    "1: .asciz \"" BOARD_TARGET
    "\"\n"
    "2: .balign 4\n"
    ".popsection\n");

/* The linker gives no room to thread-local variables that are all zeros, unless data precedes. */
__asm__(".pushsection .tdata.board, \"awT\", %progbits\n.byte 0\n.popsection\n");

#ifdef __arm__
/* For thread-local variables. The ABI lets it change no register but r0. */
BOARD_SUPPLY("__aeabi_read_tp", __attribute__((naked)) void board_thread_pointer(void)) {
  __asm__("ldr r0, =__thread_pointer\nbx lr\n.ltorg");
}
#endif

/* The board's side of the region runtime, which need not be linked. */
BOARD_EXTERN void harness_report(void) __attribute__((weak));
BOARD_EXTERN void harness_write(const char* bytes, size_t size);
BOARD_EXTERN const char harness_emulator[]; /* NOLINT(readability-identifier-naming) */

BOARD_KEPT const char harness_emulator[] = "QEMU";

BOARD_WEAK void harness_write(const char* bytes, size_t size) {
  host_print(STDOUT_FILENO, bytes, size);
}

extern char board_data[] __asm__("__data_start");
extern char board_data_end[] __asm__("__data_end");
extern char board_data_image[] __asm__("__data_source");
extern char board_bss[] __asm__("__bss_start");
extern char board_bss_end[] __asm__("__bss_end");
extern char board_heap[] __asm__("__heap_start");
extern char board_heap_end[] __asm__("__heap_end");
BOARD_EXTERN void board_run_constructors(void) __asm__("__libc_init_array");

static size_t board_distance(const char* from, const char* to) {
  return (uintptr_t)to - (uintptr_t)from;
}

/* Returns argc. */
BOARD_EXTERN int board_start(void);
BOARD_KEPT int board_start(void) {
  if (board_distance(board_data_image, board_data) != 0) {
    memcpy(board_data, board_data_image, board_distance(board_data, board_data_end));
  }
  memset(board_bss, 0, board_distance(board_bss, board_bss_end));
  __asm__ __volatile__("" : : : "memory"); /* the compiler cannot know that those were variables */
  const int count = board_read_arguments();
  board_start_library();
  board_run_constructors();
  return count;
}

BOARD_SYSTEM_CALL("sbrk", void* board_move_break(ptrdiff_t change)) {
  static size_t used;
  const size_t before = used;
  const size_t after = before + (size_t)change; /* huge if it would fall below 0 */
  if (after > board_distance(board_heap, board_heap_end)) {
    return (void*)(intptr_t)board_fail(ENOMEM);
  }
  used = after;
  return board_heap + before;
}

BOARD_SUPPLY("_exit", BOARD_NORETURN void board_exit(int status)) {
  board_stop_library();
  if (harness_report) harness_report();
  board_leave(status);
}

BOARD_SYSTEM_CALL("getpid", pid_t board_process_id(void)) { return 1; }

/* Where abort() ends, and raise() of a signal that has no handler. */
BOARD_SYSTEM_CALL("kill", int board_kill(pid_t process, int number)) {
  if (process != board_process_id()) return board_fail(ESRCH);
  if (number != 0) board_leave(128 + number);
  return 0;
}

#endif
