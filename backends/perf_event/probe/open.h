/* Opening one perf event for the calling thread, with the fallbacks that some CPUs need. */
#ifndef HARNESS_PERF_PROBE_OPEN_H
#define HARNESS_PERF_PROBE_OPEN_H

#include <errno.h>
#include <fcntl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "names.h"

/* Descriptors are moved up here, so that a program that closes them all and opens files of its own
 * does not find us reading those. */
#define HARNESS_LOWEST_DESCRIPTOR 512

typedef struct HarnessGroupOptions {
  int leader; /* -1 to lead a group */
  int is_pinned;
  uint32_t user_read_config1;
} HarnessGroupOptions;

HARNESS_LOCAL int harness_open_attributes(struct perf_event_attr* attributes, int leader) {
  const int low = (int)syscall(SYS_perf_event_open, attributes, 0L, -1L, (long)leader,
                               (unsigned long)PERF_FLAG_FD_CLOEXEC);
  const int high = low >= 0 ? fcntl(low, F_DUPFD_CLOEXEC, HARNESS_LOWEST_DESCRIPTOR) : -1;
  if (high < 0) return low;
  close(low);
  return high;
}

/* Returns a descriptor, or -1 with errno set. A PMU's event counts user code unless asked
 * otherwise. */
HARNESS_LOCAL int harness_open_event(const HarnessCode* code, const HarnessGroupOptions* options,
                                     HarnessEvent* event) {
  const int names_levels = strpbrk(code->modifiers, "ukh") != NULL;
  const int on_pmu = harness_needs_pmu(code);
  const char* const levels = names_levels ? code->modifiers : on_pmu ? "u" : "ukh";
  struct perf_event_attr attributes;
  memset(&attributes, 0, sizeof attributes);
  attributes.size = sizeof attributes;
  attributes.type = code->type;
  attributes.config = code->config[0];
  attributes.config1 = code->config[1] | (on_pmu ? options->user_read_config1 : 0);
  attributes.config2 = code->config[2];
  attributes.read_format =
      PERF_FORMAT_GROUP | PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING;
  attributes.disabled = options->leader < 0;
  attributes.pinned = options->leader < 0 && options->is_pinned;
  attributes.exclude_user = strchr(levels, 'u') == NULL;
  attributes.exclude_kernel = strchr(levels, 'k') == NULL;
  attributes.exclude_hv = strchr(levels, 'h') == NULL;

  int file = harness_open_attributes(&attributes, options->leader);
  if (file >= 0) return file;
  const int first_failure = errno;
  if (first_failure == EOPNOTSUPP) { /* Apple's cores cannot count a guest */
    attributes.exclude_guest = 1;
    file = harness_open_attributes(&attributes, options->leader);
    attributes.exclude_guest = 0;
  }
  const int only_in_kernel = code->type == PERF_TYPE_TRACEPOINT ||
                             harness_is_software(code, PERF_COUNT_SW_CONTEXT_SWITCHES) ||
                             harness_is_software(code, PERF_COUNT_SW_CPU_MIGRATIONS);
  if (file < 0 && first_failure == EACCES && !names_levels && !on_pmu && !only_in_kernel) {
    attributes.exclude_kernel = attributes.exclude_hv = 1;
    file = harness_open_attributes(&attributes, options->leader);
  }
  if (file < 0 && (first_failure == EINVAL || first_failure == EOPNOTSUPP) && !names_levels &&
      on_pmu) { /* the Cortex-A9 cannot tell the kernel from user code */
    attributes.exclude_kernel = attributes.exclude_hv = 0;
    file = harness_open_attributes(&attributes, options->leader);
    if (file >= 0) event->note = "this CPU counts the kernel too";
  }
  errno = first_failure;
  return file;
}

HARNESS_LOCAL HarnessAdded harness_explain_failure(int number, HarnessEvent* event) {
  static const char count_exactly[] = "harness stat ./PROGRAM counts instructions exactly";
  switch (number) {
    case ENOENT:
    case ENODEV:
    case EOPNOTSUPP:
    case EINVAL:
      return harness_refuse(event, "this machine has no PMU, or none with such a counter",
                            count_exactly);
    case ENOSYS:
      return harness_refuse(event, "there is no perf_event here, as under an emulator",
                            count_exactly);
    case EACCES:
    case EPERM:
      return harness_refuse(event, "perf_event is not allowed",
                            "harness doctor says why, and harness stat ./PROGRAM counts "
                            "instructions exactly");
    case EMFILE:
    case ENFILE:
      return harness_refuse(event, "there are too many open files", "raise ulimit -n");
    default:
      return harness_refuse(event, "perf_event refused it", "see harness doctor");
  }
}

#endif
