/* Reset and the vector table of a Cortex-M. BOARD_INTERRUPTS is 32 or 128. */
#ifndef HARNESS_BOARDS_CORTEX_M_START_H
#define HARNESS_BOARDS_CORTEX_M_START_H

#include "../common/program.h"
#include "faults.h"
#include "interrupts.h"

BOARD_EXTERN void board_reset(void);
BOARD_KEPT __attribute__((naked)) void board_reset(void) {
  __asm__(
#if __ARM_ARCH_ISA_THUMB > 1
      "ldr r0, =0xe000ed88\n" /* CPACR: full access to the FPU and MVE */
      "mov r1, #0xf00000\n"
      "str r1, [r0]\n"
      "dsb\n"
      "isb\n"
#endif
      "bl board_start\n"
      "ldr r1, =__arguments_start\n"
      "bl main\n"
      "bl exit\n"
      ".ltorg\n");
}

#define BOARD_HANDLER(name, fallback) \
  BOARD_EXTERN void name(void) __attribute__((weak, nothrow, alias(#fallback)))

BOARD_HANDLER(HardFault_Handler, board_fault_entry);
BOARD_HANDLER(MemManage_Handler, board_fault_entry);
BOARD_HANDLER(BusFault_Handler, board_fault_entry);
BOARD_HANDLER(UsageFault_Handler, board_fault_entry);
BOARD_HANDLER(SecureFault_Handler, board_fault_entry);
BOARD_HANDLER(NMI_Handler, Default_Handler);
BOARD_HANDLER(SVC_Handler, Default_Handler);
BOARD_HANDLER(DebugMon_Handler, Default_Handler);
BOARD_HANDLER(PendSV_Handler, Default_Handler);

/* clang-format off */
#define BOARD_32_TIMES(each)                                              \
  each(0) each(1) each(2) each(3) each(4) each(5) each(6) each(7)         \
  each(8) each(9) each(10) each(11) each(12) each(13) each(14) each(15)   \
  each(16) each(17) each(18) each(19) each(20) each(21) each(22) each(23) \
  each(24) each(25) each(26) each(27) each(28) each(29) each(30) each(31)
#define BOARD_DECLARE_NAMED(number) BOARD_HANDLER(Interrupt##number##_Handler, Default_Handler);
#define BOARD_NAMED(number) Interrupt##number##_Handler,
#define BOARD_UNNAMED(number) Default_Handler,

BOARD_32_TIMES(BOARD_DECLARE_NAMED)

typedef struct BoardVectors {
  const char* stack;
  void (*handlers[15 + BOARD_INTERRUPTS])(void);
} BoardVectors;

extern char board_stack_end[] __asm__("__stack_end");
BOARD_EXTERN const BoardVectors board_vectors; /* NOLINT(readability-identifier-naming) */

BOARD_KEPT __attribute__((section(".vectors"))) const BoardVectors board_vectors = {
  board_stack_end,
  {
    board_reset, NMI_Handler, HardFault_Handler,
    MemManage_Handler, BusFault_Handler, UsageFault_Handler, SecureFault_Handler,
    NULL, NULL, NULL, SVC_Handler,
    DebugMon_Handler, NULL, PendSV_Handler, SysTick_Handler,
    BOARD_32_TIMES(BOARD_NAMED)
#if BOARD_INTERRUPTS == 128
    BOARD_32_TIMES(BOARD_UNNAMED) BOARD_32_TIMES(BOARD_UNNAMED) BOARD_32_TIMES(BOARD_UNNAMED)
#endif
  }
};
/* clang-format on */

#endif
