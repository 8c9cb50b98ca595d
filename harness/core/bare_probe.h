/* The interface of a probe on bare metal. One header, chosen at compile time, defines the
 * following. docs/reference/extending.md has the full contract.
 *
 *   HARNESS_PROBE_NAME, HARNESS_PROBE_EVENTS
 *   HarnessProbe
 *   void harness_probe_open(HarnessProbe*)
 *   void harness_probe_add(HarnessProbe*, const char* name, HarnessSlot*)
 *   void harness_probe_resume(HarnessProbe*)
 *   void harness_probe_pause(HarnessProbe*)
 *   unsigned harness_probe_count(HarnessProbe*, const HarnessSlot*, uint64_t* count)
 *   void harness_probe_close(HarnessProbe*)
 *   uint32_t harness_probe_cpu(const HarnessProbe*)
 *
 * A probe counts stretches, from a resume to the next pause, and the runtime adds them up. So a
 * narrow counter has to last for one stretch only. */
#ifndef HARNESS_CORE_BARE_PROBE_H
#define HARNESS_CORE_BARE_PROBE_H

#include <stddef.h>
#include <stdint.h>

#include "compiler.h"

/* What may be wrong with a count. */
enum {
  HarnessWrapped = 1,   /* a wrap may have been missed */
  HarnessSaturated = 2, /* the counter stopped at its greatest value */
  HarnessLost = 4,      /* it is not even a bound, for HARNESS_PROBE_LOST_REASON */
  HarnessNeedsTicks = 8 /* as HarnessWrapped, if the firmware never calls harness_tick */
};

enum { HarnessHasCode = 1, HarnessApproximate = 2 };

/* One event. It reaches harness_probe_add as zero bytes. */
typedef struct HarnessSlot {
  const char* cause;  /* a word of harness/result/wire/probe_causes.cpp, if it is not counted */
  const char* native; /* what is really counted; with HarnessHasCode, `code` follows in hex */
  uint16_t code;
  uint8_t counter; /* the probe's own */
  uint8_t traits;
} HarnessSlot;

/* The cause of an event that could be counted with fewer others. It is known by its address. */
static const char kHarnessNoRoom[] = "no-counter";

/* Keeps a loop from becoming a call to the C library, or vector code that a handler may not use. */
#define HARNESS_PLAIN_LOOP() __asm__ __volatile__("" : : : "memory")

HARNESS_OUT_OF_LINE int harness_is(const char* text, const char* other) {
  for (; *text == *other; ++text, ++other) {
    if (*text == '\0') return 1;
  }
  return 0;
}

/* Work for a self-test: instructions, cycles and taken branches. */
HARNESS_OUT_OF_LINE void harness_exercise(void) {
  for (unsigned iterations = 32; iterations != 0; --iterations)
    __asm__ __volatile__("" : "+r"(iterations));
}

/* Registers are reached through these, which a test defines in HARNESS_REGISTERS_HEADER. */
#ifdef HARNESS_REGISTERS_HEADER
#include HARNESS_REGISTERS_HEADER
#else
HARNESS_INLINE uint32_t harness_load(uintptr_t address) { return *(volatile uint32_t*)address; }
HARNESS_INLINE void harness_store(uintptr_t address, uint32_t value) {
  *(volatile uint32_t*)address = value;
}
#endif

#endif
