/* What a call that a probe stands before is about to do to a Linux process. */
#ifndef HARNESS_RUNTIME_CALLS_SANDBOX_H
#define HARNESS_RUNTIME_CALLS_SANDBOX_H

#include "system.h"

enum { HarnessGetSeccomp = 21, HarnessSetSeccomp = 22, HarnessSetTsc = 26 }; /* of prctl */

/* `stack` is that of the probe's event. */
HARNESS_LOCAL long harness_argument(uintptr_t stack, int index) {
  static const int below[] = HARNESS_SAVED_ARGUMENTS;
  return *((const long*)stack - below[index]);
}

HARNESS_LOCAL int harness_prctl_confines(long option, long value) {
  enum { HarnessTscFaults = 2 };
  return (int)option == HarnessSetSeccomp ||
         ((int)option == HarnessSetTsc && (int)value == HarnessTscFaults);
}

HARNESS_LOCAL int harness_enters_sandbox(uint32_t event, uintptr_t stack) {
  enum { HarnessFilterMode = 1 }; /* strict mode is below it, and questions are above */
  const long first = harness_argument(stack, 0);
  const long second = harness_argument(stack, 1);
  if (event == HarnessCallsBeforePrctl) return harness_prctl_confines(first, second);
  if (event != HarnessCallsBeforeSyscall) return event == HarnessCallsBeforeSandbox;
  if (first == __NR_prctl) return harness_prctl_confines(second, harness_argument(stack, 2));
  return first == __NR_seccomp && (unsigned)second <= HarnessFilterMode;
}

HARNESS_LOCAL int harness_exits(uint32_t event, uintptr_t stack, long* status) {
  const int is_raw =
      event == HarnessCallsBeforeSyscall && harness_argument(stack, 0) == __NR_exit_group;
  *status = harness_argument(stack, is_raw);
  return is_raw || event == HarnessCallsBeforeExit;
}

#endif
