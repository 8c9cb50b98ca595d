/* A probe of one's own: it counts with getrusage(), which needs no perf_event. The contract is in
 * docs/reference/extending.md. */
#ifndef USAGE_PROBE_H
#define USAGE_PROBE_H

#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#include <harness/core/probe.h>
#include <string.h>
#include <sys/resource.h>

#define HARNESS_PROBE_EVENTS "minor-faults,waits"

typedef struct HarnessProbe {
  unsigned count;
  int is_faults[HARNESS_MAX_EVENTS]; /* by slot */
} HarnessProbe;

static inline HarnessAdded harness_probe_add(HarnessProbe* probe, HarnessEvent* event) {
  const int is_faults = strcmp(event->name, "minor-faults") == 0;
  if (!is_faults && strcmp(event->name, "waits") != 0) {
    return harness_refuse(event, "getrusage does not count it", "ask for " HARNESS_PROBE_EVENTS);
  }
  event->native = is_faults ? "ru_minflt" : "ru_nvcsw";
  probe->is_faults[probe->count++] = is_faults;
  return HarnessCounted;
}

static inline void harness_probe_read(HarnessProbe* probe, uint64_t* values) {
  struct rusage usage;
  getrusage(RUSAGE_THREAD, &usage);
  for (unsigned slot = 0; slot < probe->count; ++slot) {
    values[slot] = (uint64_t)(probe->is_faults[slot] ? usage.ru_minflt : usage.ru_nvcsw);
  }
}

static inline const char* harness_probe_name(const HarnessProbe* probe) {
  (void)probe;
  return "getrusage";
}

/* These counters are always running, and cannot fail. */
static inline void harness_probe_start(HarnessProbe* probe) { (void)probe; }
static inline void harness_probe_close(HarnessProbe* probe) { (void)probe; }
static inline void harness_probe_check(const HarnessProbe* probe, unsigned slot,
                                       HarnessEvent* event) {
  (void)probe, (void)slot, (void)event;
}

#endif
