/* What a probe tells the runtime of calls: one word, with the kind in its low bits and the number
 * of a function or a region above them. The rewriter and the runtime always come from one harness.
 */
#ifndef HARNESS_CORE_CALL_EVENTS_H
#define HARNESS_CORE_CALL_EVENTS_H

enum {
  HarnessCallsEnter,
  HarnessCallsTailEnter, /* by a jump from a function that has probes, and that ends with it */
  HarnessCallsExit,
  HarnessCallsResume, /* after setjmp, or where an exception lands: calls below have ended */
  HarnessCallsReport,
  HarnessCallsForked, /* after fork, in both processes */
  HarnessCallsBegin,  /* of a region */
  HarnessCallsEnd,

  HarnessCallsKindBits = 3,
  /* Before a tail call: a report is wanted when the running call has ended. */
  HarnessCallsReportLater = 1 << HarnessCallsKindBits | HarnessCallsReport,
  /* The rest of that kind are for Linux. The process may end without another. */
  HarnessCallsReportLast = 2 << HarnessCallsKindBits | HarnessCallsReport,
  /* Before a call of that function, whose arguments say whether a report is due. */
  HarnessCallsBeforeExit = 3 << HarnessCallsKindBits | HarnessCallsReport,
  HarnessCallsBeforePrctl = 4 << HarnessCallsKindBits | HarnessCallsReport,
  HarnessCallsBeforeSyscall = 5 << HarnessCallsKindBits | HarnessCallsReport,
  HarnessCallsBeforeSandbox = 6 << HarnessCallsKindBits | HarnessCallsReport,
  /* Before and after a call that switches to another stack. */
  HarnessCallsSuspend = 1 << HarnessCallsKindBits | HarnessCallsResume,
  HarnessCallsContinue = 2 << HarnessCallsKindBits | HarnessCallsResume,
  /* The two functions that the runtime calibrates with have the numbers after the program's. */
  HarnessCallsTrials = 2
};

#endif
