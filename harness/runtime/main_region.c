/* Linked last into a program that runs where harness is not installed, to put a region around
 * `main`: this constructor follows the program's own, and its handler precedes their destructors.
 * The name is kMainRegion of builder.hpp. */
#include <stdlib.h>

#include "harness/harness.h"

static void leave_main(void) { HARNESS_END("harness:main"); }

__attribute__((constructor)) static void enter_main(void) {
  HARNESS_BEGIN("harness:main");
  atexit(leave_main);
}
