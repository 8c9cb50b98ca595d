// The region runtime, for a build that compiles no C.
#include "harness.c"  // NOLINT(bugprone-suspicious-include)
