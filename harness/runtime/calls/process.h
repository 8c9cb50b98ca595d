/* The runtime of calls in a Linux program. It lies in a segment of its own, beside the program's C
 * library, and uses none of it. harness instrument defines, beside the sizes of state.h:
 *
 *   HARNESS_CALLS_THREADS      that are timed at once, a power of two
 *   HARNESS_CALLS_CLOCK        the clock's name; without it, calls are only counted
 *   HARNESS_CALLS_EVENT_TYPE   and HARNESS_CALLS_EVENT_CONFIG, if that is an event of perf's
 *   HARNESS_CALLS_SIGNAL       one that asks for a report, if there is any */
#ifndef HARNESS_RUNTIME_CALLS_PROCESS_H
#define HARNESS_RUNTIME_CALLS_PROCESS_H

#include "calibration.h"
#include "process_report.h"
#include "sandbox.h"

HARNESS_OUT_OF_LINE void harness_note_fork(HarnessSlot* own) {
  const long process = harness_call(__NR_getpid, 0, 0, 0);
  *harness_calls.is_same_process = 1;
  if (process == harness_calls.process) return;
  harness_calls.process = process;
  harness_calls.is_forked = 1;
  harness_calls.reporter = 0;
  harness_zero(harness_calls.only_counted, sizeof harness_calls.only_counted);
  for (uint32_t place = 0; place < HARNESS_CALLS_THREADS; ++place) {
    HarnessCalls* const calls = harness_calls.slots[place].calls;
    if (calls == NULL) continue;
    while (calls != own->calls && calls->depth != 0) harness_calls_pop(calls);
    harness_calls_forget(calls);
  }
  harness_announce_process();
#ifdef HARNESS_CALLS_EVENT_TYPE
  harness_open_counter(own);
#endif
  own->calls->mark = harness_read_clock(own);
}

HARNESS_LOCAL void harness_on_signal(__attribute__((unused)) int number) {
  /* As the deepest frame, it takes no interrupted probe for one that has been left. */
  if (harness_calls.phase == HarnessRunning) harness_calls_event(HarnessCallsReport, 1);
}

HARNESS_OUT_OF_LINE void harness_start_calls(void) {
  enum { HarnessTrialScale = 7, HarnessWipeOnFork = 18 };
  harness_calls.is_same_process = (int*)harness_map(sizeof(int));
  HarnessSlot* const slot = harness_own_slot();
  if (harness_calls.is_same_process == NULL || slot == NULL) {
    harness_calls.phase = HarnessStopped;
    harness_say("harness: no memory to count calls in; instrument with a lower --depth\n");
    return;
  }
  harness_call(__NR_madvise, (long)harness_calls.is_same_process, sizeof(int), HarnessWipeOnFork);
  *harness_calls.is_same_process = 1;
  /* A listener takes each connection for a report. */
  if (harness_after(harness_calls.path, "tcp://") == NULL) harness_announce_process();
  harness_calls.phase = HarnessRunning;
#ifdef HARNESS_CALLS_CLOCK
#ifndef HARNESS_CALLS_EVENT_TYPE
  harness_calls.first_nanoseconds = harness_nanoseconds(1);
  harness_calls.first_nanoseconds = harness_nanoseconds(1); /* the first call is slow */
  harness_calls.first_ticks = harness_read_clock(slot);
#endif
  harness_calls_calibrate(slot->calls, HarnessTrialScale,
                          harness_after(HARNESS_CALLS_CLOCK, "instructions") != NULL);
#endif
}

/* Several threads may reach their first probe together. */
HARNESS_OUT_OF_LINE void harness_start_calls_once(void) {
  const int has_output = harness_take_output();
  if (harness_calls.phase == HarnessBooted) harness_start_calls();
  if (has_output) harness_release_output();
}

HARNESS_INLINE void harness_count_untimed(uint32_t event) {
  if ((event & 6) != 0) return;
  __atomic_add_fetch(&harness_calls.only_counted[event >> HarnessCallsKindBits], 1,
                     __ATOMIC_RELAXED);
}

HARNESS_OUT_OF_LINE void harness_handle_event(uint32_t event, uintptr_t stack) {
  HarnessSlot* const slot = harness_own_slot();
  HarnessCalls* const calls = slot != NULL ? slot->calls : NULL;
  /* A handler that has left an interrupted probe by longjmp must not keep it busy for ever. */
  if (!HARNESS_LIKELY(calls != NULL && (calls->busy == 0 || (stack >= calls->busy &&
                                                             stack <= calls->frames[0].stack)))) {
    harness_count_untimed(event);
    if ((event & 7) == HarnessCallsReport) harness_report_calls();
    return;
  }
  calls->busy = stack;
  __atomic_signal_fence(__ATOMIC_SEQ_CST);
  if (!HARNESS_LIKELY(*harness_calls.is_same_process)) harness_note_fork(slot);
  /* The outermost call is gone, as its thread has ended in it, and nothing says when. A
   * coroutine's stack, though, may be an array at the very top of that call's frame. */
  while ((event & 7) == HarnessCallsEnter && calls->depth != 0 && stack == calls->frames[0].stack &&
         calls->frames[calls->depth - 1].stack != UINTPTR_MAX)
    harness_calls_pop(calls);
#ifdef HARNESS_CALLS_EVENT_TYPE
  if (calls->depth == 0) harness_open_counter(slot);
#endif
  const uint64_t now = harness_read_clock(slot);
  const uint32_t known_edges = calls->edges_used;
  const int is_known = (event & ((1U << HarnessCallsKindBits) - 1)) <= HarnessCallsExit &&
                       calls->functions[event >> HarnessCallsKindBits].loose.callee != 0;
  if (HARNESS_CALLS_SPANS != 0) calls->stamp = now;
  harness_calls_record(calls, event, stack, now >= calls->mark ? now - calls->mark : 0);
  if (event == HarnessCallsForked) harness_note_fork(slot);
  const int reports = calls->wants_report != 0;
  calls->wants_report = 0;
  if (reports) harness_report_calls();
  const int is_routine =
      is_known && !reports && calls->edges_used == known_edges && HarnessReadsOnce;
  calls->mark = HARNESS_LIKELY(is_routine) ? now : harness_read_clock(slot);
  __atomic_signal_fence(__ATOMIC_SEQ_CST);
  calls->busy = 0;
}

/* The process goes on if an exec fails, as does its parent after vfork. */
HARNESS_LOCAL void harness_report_exit_state(int exit_state, uintptr_t stack) {
  const int before = harness_calls.exit_state;
  harness_calls.exit_state = exit_state;
  harness_handle_event(HarnessCallsReport, stack);
  harness_calls.exit_state = before;
}

/* A sandbox may answer a system call, or a read of the clock, by killing the program. */
HARNESS_LOCAL void harness_stop_for_sandbox(uintptr_t stack) {
  harness_report_exit_state(HarnessIsSandboxed, stack);
  if (harness_call(__NR_getpid, 0, 0, 0) == harness_calls.process)
    harness_calls.phase = HarnessStopped;
}

HARNESS_LOCAL void harness_before_call(uint32_t event, uintptr_t stack) {
  long status = 0;
  if (harness_enters_sandbox(event, stack)) {
    harness_stop_for_sandbox(stack);
  } else if (harness_calls.phase == HarnessFinished && !harness_calls.has_late_calls) {
    return;
  } else if (harness_exits(event, stack, &status)) {
    harness_report_exit_state(HarnessHasExited + (int)(status & 255), stack);
  } else if (event == HarnessCallsReportLast) {
    harness_report_exit_state(HarnessHasEnded, stack);
  }
}

/* The C library still flushes its streams, which may call the program. A static program reports
 * those calls before its _exit, and a dynamic one as each of them returns. */
HARNESS_LOCAL void harness_handle_late_event(uint32_t event, uintptr_t stack) {
  harness_handle_event(event, stack);
  HarnessSlot* const slot = harness_own_slot();
  if (slot == NULL || slot != harness_calls.finisher) return;
  harness_calls.has_late_calls = 1;
  if (harness_calls.finish_loader != NULL && (event & 7) == HarnessCallsExit &&
      slot->calls->depth <= harness_calls.finished_depth)
    harness_handle_event(HarnessCallsReport, stack);
}

HARNESS_OUT_OF_LINE void harness_handle_rare_event(uint32_t event, uintptr_t stack) {
  if (harness_calls.phase == HarnessStopped) return;
  if (harness_calls.phase == HarnessBooted && harness_has_thread_pointer())
    harness_start_calls_once();
  if (harness_calls.phase != HarnessRunning && harness_calls.phase != HarnessFinished) {
    harness_count_untimed(event); /* in an IFUNC's resolver, or for a library's constructor */
  } else if ((event & 7) == HarnessCallsReport && event >= HarnessCallsReportLast) {
    harness_before_call(event, stack);
  } else if (harness_calls.phase == HarnessFinished) {
    harness_handle_late_event(event, stack);
  } else {
    harness_handle_event(event, stack);
  }
}

void harness_calls_event(uint32_t event, uintptr_t stack) {
  if (HARNESS_LIKELY(harness_calls.phase == HarnessRunning && (event & 7) != HarnessCallsReport)) {
    harness_handle_event(event, stack);
  } else {
    harness_handle_rare_event(event, stack);
  }
}

/* glibc passes the exit status to whatever it calls at exit. */
HARNESS_CALLS_GLOBAL void harness_calls_finish(__attribute__((unused)) void* argument, int status) {
  if (harness_calls.finish_loader != NULL) harness_calls.finish_loader();
  harness_calls.exit_state = HarnessHasExited + (status & 255);
  harness_calls_event(HarnessCallsReport, (uintptr_t)__builtin_frame_address(0));
  if (harness_calls.phase != HarnessRunning) return;
  harness_calls.finisher = harness_own_slot();
  if (harness_calls.finisher != NULL)
    harness_calls.finished_depth = harness_calls.finisher->calls->depth;
  harness_calls.phase = HarnessFinished;
}

/* The path is made whole now, as the program may change its folder. */
HARNESS_LOCAL void harness_choose_path(const char* path) {
  size_t used = 0;
  if (*path != '/' && harness_after(path, "tcp://") == NULL &&
      harness_call(__NR_getcwd, (long)harness_calls.path, HarnessLongestPath / 2, 0) > 0) {
    used = harness_length(harness_calls.path);
    harness_calls.path[used++] = '/';
  }
  for (; *path != '\0' && used + 1 < HarnessLongestPath; ++path) harness_calls.path[used++] = *path;
}

HARNESS_LOCAL void harness_catch_signal(__attribute__((unused)) long number) {
  enum { HarnessRestarts = 0x10000000, HarnessHasRestorer = 0x04000000 };
  unsigned long action[5];
  harness_zero(action, sizeof action);
  action[0] = (unsigned long)harness_on_signal;
  action[1] = HarnessRestarts;
#if defined(__x86_64__)
  action[1] |= HarnessHasRestorer;
  action[2] = (unsigned long)harness_calls_restorer;
#endif
  harness_system(__NR_rt_sigaction, number, (long)action, 0, 8, 0, 0);
}

/* `stack` holds the arguments' count, the arguments, the environment and the auxiliary vector. */
HARNESS_CALLS_GLOBAL uintptr_t harness_calls_boot(const uintptr_t* stack, void (*finish)(void)) {
  enum { HarnessCapabilities = 16, HarnessIsSecure = 23 };
  const char* path = NULL;
  const char* channel = NULL;
  for (stack += stack[0] + 2; *stack != 0; ++stack) {
    const char* const entry = (const char*)*stack;
    if (harness_after(entry, "HARNESS_OUTPUT=")) path = harness_after(entry, "HARNESS_OUTPUT=");
    if (harness_after(entry, "HARNESS_RUNNER=probe:"))
      channel = harness_after(entry, "HARNESS_RUNNER=probe:");
  }
  if (channel != NULL) path = channel;
  int is_secure = 0;
  for (++stack; stack[0] != 0; stack += 2) {
    if (stack[0] == HarnessCapabilities) harness_calls.has_counter = harness_has_counter(stack[1]);
    if (stack[0] == HarnessIsSecure) is_secure = stack[1] != 0;
  }
  harness_choose_path(path != NULL && *path != '\0' ? path : "harness-calls.log");
  harness_calls.finish_loader = finish;
  harness_calls.process = harness_call(__NR_getpid, 0, 0, 0);
  harness_calls.run = harness_nanoseconds(0);
  /* A set-user-ID program writes no file that its caller chooses. */
  harness_calls.phase = is_secure ? HarnessStopped : HarnessBooted;
#ifdef HARNESS_CALLS_SIGNAL
  harness_catch_signal(HARNESS_CALLS_SIGNAL);
#endif
  return (uintptr_t)harness_calls_image + (uintptr_t)harness_calls_image[1];
}

#endif
