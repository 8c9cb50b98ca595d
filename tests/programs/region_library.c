/* A shared library with a region of 41 instructions. */
#include <harness/harness.h>

#include "known_loop.h"

void library_region(void) {
  HARNESS_BEGIN("library");
  KNOWN_LOOP(20);
  HARNESS_END("library");
}
