/* A stand-in for nanobench, with the variable that it reads. */
#include <stdlib.h>

int is_endless(void) { return getenv("NANOBENCH_ENDLESS") != NULL; }
