// Two perf events of the calling thread, as one group.
#pragma once

#include <errno.h>
#include <linux/perf_event.h>
#include <stdint.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "bench/pairs/contender.h"

typedef struct GroupReading {
  uint64_t count;
  uint64_t values[2];
} GroupReading;

/// A `leader` of -1 starts a group.
static inline int open_event(uint32_t type, uint64_t config, bool with_kernel, int leader) {
  struct perf_event_attr attributes = {.type = type,
                                       .size = sizeof attributes,
                                       .config = config,
                                       .read_format = PERF_FORMAT_GROUP,
                                       .exclude_kernel = !with_kernel,
                                       .exclude_hv = 1};
  const int file = (int)syscall(SYS_perf_event_open, &attributes, 0L, -1L, (long)leader, 0UL);
  if (file < 0) fail("perf_event_open: %s", strerror(errno));
  return file;
}

static inline void read_group(int leader, GroupReading* reading) {
  if (read(leader, reading, sizeof *reading) != sizeof *reading) fail("a group cannot be read");
}
