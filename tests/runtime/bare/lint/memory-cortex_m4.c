/* Has the linter parse the runtime with its figures of stack and heap. */
#define HARNESS_WRAP_MALLOC
#include "harness/harness.c" /* NOLINT(bugprone-suspicious-include) */
