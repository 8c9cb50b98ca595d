/* Opening one perf event for the calling thread, with the fallbacks that some CPUs need. */
#ifndef HARNESS_BACKENDS_PROBES_PERF_EVENT_OPEN_H
#define HARNESS_BACKENDS_PROBES_PERF_EVENT_OPEN_H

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
  const int in_guest = strchr(code->modifiers, 'G') != NULL;
  const int in_host = strchr(code->modifiers, 'H') != NULL;
  attributes.exclude_host = in_guest && !in_host;
  attributes.exclude_guest = in_host && !in_guest;
  attributes.exclude_idle = strchr(code->modifiers, 'I') != NULL;

  int file = harness_open_attributes(&attributes, options->leader);
  if (file >= 0) return file;
  const int first_failure = errno;
  if (first_failure == EOPNOTSUPP && !in_guest) { /* Apple's cores cannot count a guest */
    attributes.exclude_guest = 1;
    file = harness_open_attributes(&attributes, options->leader);
    attributes.exclude_guest = 0;
  }
  if (file < 0 && first_failure == EACCES && !names_levels && !on_pmu &&
      !harness_is_only_in_kernel(code)) {
    attributes.exclude_kernel = attributes.exclude_hv = 1;
    file = harness_open_attributes(&attributes, options->leader);
    if (file >= 0 && !harness_is_cpu_clock(code)) event->native = "software event:u";
  }
  if (file < 0 && (first_failure == EINVAL || first_failure == EOPNOTSUPP) && !names_levels &&
      on_pmu) { /* the Cortex-A9 cannot tell the kernel from user code */
    attributes.exclude_kernel = attributes.exclude_hv = 0;
    file = harness_open_attributes(&attributes, options->leader);
    if (file >= 0) event->note = "this CPU counts the kernel too";
    event->is_inflated |= file >= 0;
  }
  errno = first_failure;
  return file;
}

/* Opens a generic hardware event by itself, and closes it. Returns errno or 0. */
HARNESS_LOCAL int harness_try_generic(unsigned long long config, const char* modifiers) {
  HarnessCode code = {PERF_TYPE_HARDWARE, {config, 0, 0}, ""};
  strncpy(code.modifiers, modifiers, sizeof code.modifiers - 1);
  const HarnessGroupOptions options = {-1, 0, 0};
  HarnessEvent event;
  memset(&event, 0, sizeof event);
  const int file = harness_open_event(&code, &options, &event);
  if (file < 0) return errno;
  close(file);
  return 0;
}

HARNESS_INLINE int harness_is_missing(int number) {
  return number == ENOENT || number == ENODEV || number == EOPNOTSUPP || number == EINVAL;
}

/* A PMU that cannot leave the kernel out, as the Cortex-A9's, refuses even cycles in user code. */
HARNESS_LOCAL HarnessAdded harness_explain_missing(const HarnessCode* code, HarnessEvent* event) {
  const int filtered = harness_try_generic(PERF_COUNT_HW_CPU_CYCLES, "u");
  if (harness_needs_pmu(code) && (filtered == EINVAL || filtered == EOPNOTSUPP)) {
    const int unfiltered = harness_try_generic(PERF_COUNT_HW_CPU_CYCLES, "ukh");
    if (unfiltered == EACCES) {
      return harness_refuse(event,
                            "this PMU cannot tell user code from the kernel, and "
                            "kernel.perf_event_paranoid lets only root count in the kernel",
                            "sudo sysctl kernel.perf_event_paranoid=1");
    }
    if (unfiltered == 0 && code->modifiers[0] != '\0') {
      return harness_refuse(event, "this PMU cannot tell user code from the kernel",
                            "leave out the modifier to count both");
    }
  }
  return harness_refuse(event, "this machine has no PMU, or none with such a counter",
                        "harness stat ./PROGRAM counts instructions exactly");
}

HARNESS_LOCAL HarnessAdded harness_explain_failure(const HarnessCode* code, int number,
                                                   HarnessEvent* event) {
  if (harness_is_missing(number)) return harness_explain_missing(code, event);
  switch (number) {
    case ENOSYS:
      return harness_refuse(event, "there is no perf_event here, as under an emulator",
                            "harness stat ./PROGRAM counts instructions exactly");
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
