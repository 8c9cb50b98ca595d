/* The runtime of calls on bare metal. Its clock is a counter of the region probes. harness
 * instrument defines, beside the sizes of state.h:
 *
 *   HARNESS_CALLS_CLOCK        the event's name; without it, calls are only counted
 *   HARNESS_CALLS_MAIN         the number of `main`, whose entry starts the runtime
 *   HARNESS_CALLS_CONSTRUCTOR  if a constructor may start it sooner
 *   HARNESS_CALLS_SPACE        the bytes of code to keep free for the probes */
#ifndef HARNESS_RUNTIME_CALLS_BARE_H
#define HARNESS_RUNTIME_CALLS_BARE_H

#include "../bare/probes.h"

/* These build on the probe. */
#include "../../core/bare_probe.h"
#include "../bare/interrupts.h"
#include "calibration.h"
#include "report.h"

/* It builds on harness_zero. */
#include "../bare/sinks.h"

#ifndef HARNESS_PROBE_MAY_RUN
#define HARNESS_PROBE_MAY_RUN() 1
#endif

#define HARNESS_AS_TEXT(text) #text
#define HARNESS_VALUE_AS_TEXT(macro) HARNESS_AS_TEXT(macro)
__asm__(".pushsection .text.harness_calls_space,\"ax\",%progbits\n.balign 8\n"
        ".globl harness_calls_space\n.type harness_calls_space,%object\n"
        "harness_calls_space: .space " HARNESS_VALUE_AS_TEXT(HARNESS_CALLS_SPACE) "\n"
        ".size harness_calls_space,.-harness_calls_space\n.popsection\n");

/* An emulated board defines it. NOLINTNEXTLINE(readability-identifier-naming) */
extern const char harness_emulator[] __attribute__((weak));

/* Probes run before start-up code has cleared the RAM, which must not pass for a running runtime.
 */
enum {
  HarnessCallsRunning = 0x6c1a55e5,
  HarnessCallsReporting = 0x3e90a7d1,
  HarnessCallsStream = 8
};

static struct {
  uint32_t phase;
  uint32_t reports;
  uint32_t has_news;
  uint32_t has_clock;
  unsigned doubts;
  HarnessSlot slot;
  HarnessProbe probe;
  HarnessCalls calls;
} harness_calls;

typedef struct HarnessCallsPiece {
  size_t size;
  char bytes[64];
} HarnessCallsPiece;

HARNESS_LOCAL void harness_calls_gather(void* context, const char* bytes, size_t size) {
  HarnessCallsPiece* const piece = (HarnessCallsPiece*)context;
  for (; size != 0; --size, ++bytes) {
    piece->bytes[piece->size++] = *bytes;
    if (*bytes != '\n' && piece->size + 1 < sizeof piece->bytes) continue;
    piece->bytes[piece->size] = '\0';
    harness_sink_write(piece->bytes, piece->size);
    piece->size = 0;
  }
}

/* Sends all figures so far. A debugger may call it too. */
__attribute__((used, noinline)) void harness_calls_report(void) {
  if (harness_calls.phase != HarnessCallsRunning || !harness_has_sink()) return;
  harness_calls.phase = HarnessCallsReporting; /* the sink may have probes itself */
  harness_calls.has_news = 0;
  HarnessCallsPiece piece;
  piece.size = 0;
  HarnessWire wire;
  harness_zero(&wire, sizeof wire);
  wire.write = harness_calls_gather;
  wire.context = &piece;
  wire.stream = HarnessCallsStream;
  harness_sink_open();
  harness_calls_gather(&piece, "\n", 1);
  harness_calls_send_begin(&wire);
  harness_wire_number(&wire, "report", harness_calls.reports++);
  harness_wire_text(&wire, "probe", HARNESS_PROBE_NAME);
  harness_wire_text(&wire, "emulator", harness_emulator);
  harness_wire_close(&wire);
#ifdef HARNESS_CALLS_CLOCK
  harness_calls_send_clock(&wire, HARNESS_CALLS_CLOCK);
  harness_wire_text(&wire, "cause", harness_calls.slot.cause);
  harness_wire_text(&wire, "native", harness_calls.slot.native);
  if (harness_calls.doubts != 0) harness_wire_text(&wire, "why", "wrap");
  if (harness_calls.slot.traits & HarnessApproximate)
    harness_wire_text(&wire, "bound", "approximate");
  harness_wire_close(&wire);
#endif
  harness_calls_send_thread(&wire, &harness_calls.calls, 1, harness_calls.calls.stamp);
  harness_calls_send_end(&wire);
  harness_wire_close(&wire);
  (void)harness_sink_close();
  harness_calls.phase = HarnessCallsRunning;
}

#ifdef HARNESS_CALLS_CONSTRUCTOR
__attribute__((constructor(101)))
#endif
HARNESS_OUT_OF_LINE void
harness_calls_start(void) {
  harness_zero(&harness_calls, sizeof harness_calls);
  harness_calls.phase = HarnessCallsRunning;
#ifdef HARNESS_CALLS_CLOCK
  harness_calls.slot.cause = "unprivileged";
  if (!HARNESS_PROBE_MAY_RUN()) return;
  uintptr_t key;
  HARNESS_LOCK(key);
  harness_calls.slot.cause = NULL;
  harness_probe_open(&harness_calls.probe);
  harness_probe_add(&harness_calls.probe, HARNESS_CALLS_CLOCK, &harness_calls.slot);
  harness_calls.has_clock = harness_calls.slot.cause == NULL;
  if (harness_calls.has_clock) {
    harness_probe_resume(&harness_calls.probe);
    /* A cycle is near enough to an instruction of the trial. */
    harness_calls_calibrate(&harness_calls.calls, 1,
                            harness_is(HARNESS_CALLS_CLOCK, "instructions") ||
                                harness_is(HARNESS_CALLS_CLOCK, "cycles"));
  }
  HARNESS_UNLOCK(key);
#endif
}

void harness_calls_event(uint32_t event, uintptr_t stack) {
  HarnessCalls* const calls = &harness_calls.calls;
  if (!HARNESS_LIKELY(harness_calls.phase == HarnessCallsRunning)) {
    if (event >> HarnessCallsKindBits != HARNESS_CALLS_MAIN || (event & 6) != 0) return;
    harness_calls_start();
  }
  uintptr_t key = 0;
  const int may_run = HARNESS_PROBE_MAY_RUN();
  if (HARNESS_LIKELY(may_run)) HARNESS_LOCK(key);
  /* Only an NMI or a fault can find it busy. */
  if (!HARNESS_LIKELY(may_run && calls->busy == 0)) {
    if ((event & 6) == 0) harness_calls_only_count(calls, event >> HarnessCallsKindBits);
    if (may_run) HARNESS_UNLOCK(key);
    harness_calls.has_news |= event != HarnessCallsReport;
    if ((event & 7) == HarnessCallsReport && harness_calls.has_news && !may_run)
      harness_calls_report();
    return;
  }
  calls->busy = 1;
  __atomic_signal_fence(__ATOMIC_SEQ_CST);
  uint64_t ticks = 0;
  if (harness_calls.has_clock) {
    harness_probe_pause(&harness_calls.probe);
    harness_calls.doubts |= harness_probe_count(&harness_calls.probe, &harness_calls.slot, &ticks);
  }
  if (calls->depth != 0)
    calls->stamp = (uint64_t)(calls->now > 0 ? calls->now : 0) >> HarnessTimeShift;
  harness_calls_record(calls, event, stack, ticks);
  harness_calls.has_news |= event != HarnessCallsReport;
  if (calls->wants_report && harness_calls.has_news) {
    HARNESS_UNLOCK(key);
    harness_calls_report();
    HARNESS_LOCK(key);
  }
  calls->wants_report = 0;
  if (harness_calls.has_clock) harness_probe_resume(&harness_calls.probe);
  __atomic_signal_fence(__ATOMIC_SEQ_CST);
  calls->busy = 0;
  HARNESS_UNLOCK(key);
}

#endif
