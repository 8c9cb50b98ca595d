// The region runtime, for a build that compiles no C. It is written in C, so linters are to check
// it through harness.c and not by the rules of C++.
#ifndef __clang_analyzer__
#include "harness.c"
#endif
