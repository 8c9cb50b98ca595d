/* Has the linter parse the runtime for the core in the name of this file. */
#include "harness/harness.c" /* NOLINT(bugprone-suspicious-include) */
