/* Ending a program that cannot go on. Nothing here trusts the state of stdio or the heap. */
#ifndef HARNESS_BOARDS_COMMON_FATAL_H
#define HARNESS_BOARDS_COMMON_FATAL_H

#include "../board.h"
#include "semihosting.h"

/* What a shell reports for the same end on Linux. */
typedef enum BoardStatus {
  StatusCannotStart = 126,
  StatusUndefined = 132,
  StatusAborted = 134,
  StatusFault = 139
} BoardStatus;

/* The region runtime's, which need not be linked. */
BOARD_EXTERN void harness_report_exit(int status) __attribute__((weak));

/* The program's own harness_write may fault, and so lead here again. */
BOARD_NORETURN static void board_leave(int status) {
  static volatile char mark;
  if (harness_report_exit && mark != 'L') {
    mark = 'L';
    harness_report_exit(status);
  }
  host_exit(status);
}

static void board_say(const char* text) { host_print(2, text, __builtin_strlen(text)); }

static void board_say_hex(uintptr_t value) {
  char digits[2 * sizeof value];
  size_t first = sizeof digits;
  do {
    digits[--first] = "0123456789abcdef"[value % 16];
    value /= 16;
  } while (value != 0);
  board_say("0x");
  host_print(2, digits + first, sizeof digits - first);
}

BOARD_NORETURN static void board_die(BoardStatus status, const char* text) {
  board_say(text);
  board_say("\n");
  board_leave((int)status);
}

/* `address` points to the address of the data that `pc` accessed, or is null. */
BOARD_NORETURN static void board_fault(BoardStatus status, const char* kind, uintptr_t pc,
                                       const uintptr_t* address) {
  board_say("fault: ");
  board_say(kind);
  board_say(" at ");
  board_say_hex(pc);
  if (address) {
    board_say(", accessing ");
    board_say_hex(*address);
  }
  board_die(status, "");
}

BOARD_NORETURN static void board_undefined(uintptr_t pc) {
  board_fault(StatusUndefined, "undefined instruction", pc, NULL);
}

BOARD_WEAK void board_interrupt(uint32_t number) {
  board_say("board: interrupt ");
  board_say_hex(number);
  board_die(StatusAborted, " has no handler");
}

#endif
