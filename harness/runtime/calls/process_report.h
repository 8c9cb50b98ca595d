/* The reports of a Linux process. */
#ifndef HARNESS_RUNTIME_CALLS_PROCESS_REPORT_H
#define HARNESS_RUNTIME_CALLS_PROCESS_REPORT_H

#include "report.h"
#include "sandbox.h"
#include "threads.h"

/* An emulator of user code has no perf_event_open, and a kernel nearly always has. */
HARNESS_LOCAL void harness_send_doubt(HarnessWire* wire) {
  enum { HarnessNoSuchCall = -38 };
  if (harness_call(__NR_prctl, HarnessGetSeccomp, 0, 0) > 0) return; /* asking might be fatal */
  if (harness_system(__NR_perf_event_open, 0, 0, 0, 0, 0, 0) == HarnessNoSuchCall)
    harness_wire_number(wire, "may_be_emulated", 1);
}

HARNESS_LOCAL void harness_send_clock(__attribute__((unused)) HarnessWire* wire) {
#if defined(HARNESS_CALLS_EVENT_TYPE)
  harness_calls_send_clock(wire, HARNESS_CALLS_CLOCK);
  for (uint32_t place = 0; place < HARNESS_CALLS_THREADS; ++place) {
    if (harness_calls.slots[place].counter >= 0) continue;
    harness_wire_text(wire, "reason", "the kernel refused this counter for one of the threads");
    break;
  }
  harness_wire_close(wire);
#elif defined(HARNESS_CALLS_CLOCK)
  /* The counter's rate is known only by comparing it with the kernel's clock for a while. */
  enum { HarnessLongEnough = 2000000 };
  uint64_t nanoseconds;
  uint64_t ticks;
  do {
    ticks = harness_read_clock(NULL) - harness_calls.first_ticks;
    nanoseconds = harness_nanoseconds(1) - harness_calls.first_nanoseconds;
  } while (nanoseconds < HarnessLongEnough);
  harness_calls_send_clock(wire, HARNESS_CALLS_CLOCK);
  harness_wire_text(wire, "native",
                    harness_calls.has_counter ? HARNESS_COUNTER_NAME : "clock_gettime");
  harness_wire_number(wire, "ticks", ticks);
  harness_wire_number(wire, "ns", nanoseconds);
  harness_send_doubt(wire);
  harness_wire_close(wire);
#endif
}

HARNESS_LOCAL void harness_send_threads(HarnessWire* wire) {
  for (uint32_t place = 0; place < HARNESS_CALLS_THREADS; ++place) {
    const HarnessCalls* const calls =
        __atomic_load_n(&harness_calls.slots[place].calls, __ATOMIC_ACQUIRE);
    if (calls != NULL)
      harness_calls_send_thread(wire, calls, harness_calls.slots[place].number, calls->stamp);
  }
  for (uint32_t index = 0; index < HARNESS_CALLS_FUNCTIONS; ++index) {
    if (harness_calls.only_counted[index] == 0) continue;
    harness_wire_open(wire, "counted");
    harness_wire_number(wire, "id", index);
    harness_wire_number(wire, "calls", harness_calls.only_counted[index]);
    harness_wire_close(wire);
  }
}

/* Leaves the first line open. */
HARNESS_LOCAL void harness_begin_report(HarnessWire* wire) {
  enum { HarnessStreams = 5000000 }; /* above any process's id, which the region runtime takes */
  harness_zero(wire, sizeof *wire);
  wire->write = harness_gather_output;
  wire->context = &harness_calls.output;
  wire->stream = (uint64_t)harness_calls.process + HarnessStreams;
  harness_open_output(&harness_calls.output, harness_calls.path);
  harness_calls_send_begin(wire);
  harness_wire_number(wire, "run", harness_calls.run);
  harness_calls_send_any(wire, "forked", harness_calls.is_forked);
}

/* By this a reader knows of a process that dies before it reports. */
HARNESS_OUT_OF_LINE void harness_announce_process(void) {
  HarnessWire wire;
  harness_begin_report(&wire);
  harness_wire_number(&wire, "started", 1);
  harness_wire_close(&wire);
  harness_close_output(&harness_calls.output, NULL);
}

HARNESS_LOCAL void harness_send_exit_state(HarnessWire* wire, int exit_state) {
  harness_calls_send_end(wire);
  if (exit_state < HarnessHasEnded) harness_wire_number(wire, "more", 1);
  if (exit_state == HarnessIsSandboxed) harness_wire_number(wire, "sandboxed", 1);
  if (exit_state >= HarnessHasExited)
    harness_wire_number(wire, "exit", (uint64_t)(exit_state - HarnessHasExited));
  harness_wire_close(wire);
}

/* Waits until no other thread writes. Returns 0 if this one already does, and in a child that did
 * not see its own fork, which has its parent's figures or after vfork shares them. */
HARNESS_OUT_OF_LINE int harness_take_output(void) {
  if (harness_call(__NR_getpid, 0, 0, 0) != harness_calls.process) return 0;
  const long own = harness_call(__NR_gettid, 0, 0, 0);
  for (long other = 0; !__atomic_compare_exchange_n(&harness_calls.reporter, &other, own, 0,
                                                    __ATOMIC_ACQUIRE, __ATOMIC_RELAXED);
       other = 0) {
    if (other == own) return 0;
    harness_call(__NR_sched_yield, 0, 0, 0);
  }
  return 1;
}

HARNESS_LOCAL void harness_release_output(void) {
  __atomic_store_n(&harness_calls.reporter, 0, __ATOMIC_RELEASE);
}

HARNESS_OUT_OF_LINE void harness_report_calls(void) {
  if (!harness_take_output()) return;
  HarnessWire wire;
  harness_begin_report(&wire);
  harness_wire_close(&wire);
  harness_send_clock(&wire);
  harness_send_threads(&wire);
  harness_send_exit_state(&wire, harness_calls.exit_state);
  harness_close_output(&harness_calls.output, harness_calls.path);
  harness_release_output();
}

#endif
