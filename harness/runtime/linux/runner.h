/* What the program knows of a `harness stat` that runs it. */
#ifndef HARNESS_RUNTIME_LINUX_RUNNER_H
#define HARNESS_RUNTIME_LINUX_RUNNER_H

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "../../core/compiler.h"
#include "../../core/marker.h"

typedef enum HarnessEngine {
  HarnessNoEngine,
  HarnessSilentEngine, /* it counts the markers, but cannot answer a query */
  HarnessAnsweringEngine
} HarnessEngine;

typedef struct HarnessRunner {
  HarnessEngine engine;
  char channel[HARNESS_CHANNEL_SIZE]; /* empty if the program runs on its own */
} HarnessRunner;

HARNESS_LOCAL void harness_query(HarnessAnswer* answer) {
  const int saved = errno;
  answer->version = 0;
  syscall(SYS_ioctl, -1L, (long)HARNESS_QUERY, answer);
  errno = saved;
}

/* HARNESS_RUNNER is "exact:FILE" or "probe:FILE". */
HARNESS_LOCAL void harness_find_runner(HarnessRunner* runner) {
  enum { PrefixSize = 6 };
  HarnessAnswer answer;
  harness_query(&answer);
  const char* const variable = getenv("HARNESS_RUNNER");
  if (answer.version != 0) {
    runner->engine = HarnessAnsweringEngine;
    memcpy(runner->channel, answer.channel, sizeof runner->channel - 1);
  } else if (variable != NULL && strlen(variable) > PrefixSize) {
    if (strncmp(variable, "exact:", PrefixSize) == 0) runner->engine = HarnessSilentEngine;
    strncpy(runner->channel, variable + PrefixSize, sizeof runner->channel - 1);
  }
}

#endif
