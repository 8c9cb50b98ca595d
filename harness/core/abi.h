/* What the macros call in the runtime for Linux. */
#ifndef HARNESS_CORE_ABI_H
#define HARNESS_CORE_ABI_H

#include <stddef.h>
#include <stdint.h>

#include "environment.h"

#ifdef __cplusplus
extern "C" {
#define HARNESS_NOTHROW __attribute__((nothrow))
#else
#define HARNESS_NOTHROW
#endif

#define HARNESS_UNKNOWN_REGION 0xffffffffU

/* One use of a macro. */
typedef struct HarnessSite {
  uint32_t offset; /* of its region in each thread's state, once the name has been looked up */
  const char* name;
} HarnessSite;

typedef struct HarnessThread HarnessThread;

HARNESS_NOTHROW void harness_add_items(HarnessSite* site, uint64_t items);
HARNESS_NOTHROW void harness_begin(HarnessSite* site);
HARNESS_NOTHROW HarnessThread* harness_stop(void);
HARNESS_NOTHROW void harness_commit(HarnessThread* thread, HarnessSite* site);
/* For names that are known only at run time. `size` is as in a HarnessGivenName, and the site lasts
 * until the call ends. */
HARNESS_NOTHROW HarnessSite* harness_push_name(const char* bytes, size_t size);
HARNESS_NOTHROW void harness_commit_named(HarnessThread* thread);

/* No string is null. */
typedef struct HarnessReading {
  const char* name;
  const char* source; /* "measured", "scaled", "exact" or "unavailable" */
  const char* unit;   /* "ns", or "" for a count */
  const char* reason; /* why it is unavailable, or what must be known to use the value */
  const char* remedy;
  int available;
  uint64_t value;
  uint64_t raw; /* before the overhead was taken out, and before scaling */
} HarnessReading;

typedef struct HarnessCounters HarnessCounters;

/* The others accept the null that this returns when memory has run out. */
HARNESS_NOTHROW HarnessCounters* harness_counters_open(const char* events);
HARNESS_NOTHROW void harness_counters_close(HarnessCounters* counters);
HARNESS_NOTHROW void harness_counters_start(HarnessCounters* counters);
HARNESS_NOTHROW void harness_counters_stop(HarnessCounters* counters);
HARNESS_NOTHROW void harness_counters_reset(HarnessCounters* counters);
HARNESS_NOTHROW size_t harness_counters_size(const HarnessCounters* counters);
/* Leaves `reading` as it is if there is no such event. */
HARNESS_NOTHROW void harness_counters_read(const HarnessCounters* counters, size_t index,
                                           HarnessReading* reading);

#ifdef __cplusplus
}
#endif

#endif
