#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif

#include <harness/harness.h>

#include "faults.h"

void library_work(void) {
  HARNESS_REGION("library");
  fault(6);
}
