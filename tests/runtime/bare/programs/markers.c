/* Firmware that knows nothing but the macros. It fails if SysTick was touched. */
#include <harness/harness.h>

static void reset(void) {
  HARNESS_BEGIN_ITEMS("outer", 3);
  {
    HARNESS_REGION("inner");
  }
  const uint32_t timer = *(volatile uint32_t*)0xe000e014;
  HARNESS_END("outer");
  /* Semihosting's SYS_EXIT, which QEMU ends with status 0 only for this reason. */
  register uint32_t operation __asm__("r0") = 0x18;
  register uint32_t reason __asm__("r1") = 0x20026 + timer;
  __asm__ volatile("bkpt 0xab" : : "r"(operation), "r"(reason));
}

__attribute__((section(".vectors"), used)) static const struct {
  uintptr_t stack;
  void (*reset)(void);
} kVectors = {0x20001000, reset};
