/* Hybrid Intel and big.LITTLE CPUs have a PMU for each core type, and an event counts on one only.
 * So a name stands for one event on each. */
#ifndef HARNESS_BACKENDS_PROBES_PERF_EVENT_CORE_TYPES_H
#define HARNESS_BACKENDS_PROBES_PERF_EVENT_CORE_TYPES_H

#include <dirent.h>

#include "open.h"

#define HARNESS_MAX_CORE_TYPES 4U

/* Where a generic code carries the type of the PMU that is to count it. */
#define HARNESS_PMU_TYPE_SHIFT 32

typedef struct HarnessCoreTypes {
  uint32_t pmus[HARNESS_MAX_CORE_TYPES]; /* their types, as perf_event_open takes them */
  unsigned count;                        /* may exceed the array; 0 if only "cpu" is there */
  unsigned char are_read;
  unsigned char are_known; /* sysfs is there */
  unsigned char are_arm;
} HarnessCoreTypes;

/* The number that a PMU's file starts with, or -1. */
HARNESS_LOCAL long harness_sysfs_number(DIR* folder, const char* pmu, const char* name) {
  char text[sizeof((struct dirent*)NULL)->d_name + sizeof "/type"];
  snprintf(text, sizeof text, "%s/%s", pmu, name);
  const int file = openat(dirfd(folder), text, O_RDONLY | O_CLOEXEC);
  if (file < 0) return -1;
  const ssize_t size = read(file, text, sizeof text - 1);
  close(file);
  if (size <= 0 || text[0] < '0' || text[0] > '9') return -1;
  text[size] = '\0';
  return strtol(text, NULL, 10);
}

/* A core type's PMU has a file "cpus", which lists those that are online. */
HARNESS_LOCAL void harness_read_core_types(HarnessCoreTypes* types) {
  if (types->are_read) return;
  types->are_read = 1;
  DIR* const folder = opendir("/sys/bus/event_source/devices");
  if (folder == NULL) return;
  types->are_known = 1;
  for (const struct dirent* entry; (entry = readdir(folder)) != NULL;) {
    if (harness_sysfs_number(folder, entry->d_name, "cpus") < 0) continue;
    if (types->count < HARNESS_MAX_CORE_TYPES) {
      types->pmus[types->count] = (uint32_t)harness_sysfs_number(folder, entry->d_name, "type");
    }
    types->are_arm = strncmp(entry->d_name, "armv", 4) == 0;
    ++types->count;
  }
  closedir(folder);
}

/* How many core types need events of their own; 0 unless there are several. */
HARNESS_INLINE unsigned harness_hybrid_count(const HarnessCoreTypes* types) {
  if (types->count < 2) return 0;
  return types->count < HARNESS_MAX_CORE_TYPES ? types->count : HARNESS_MAX_CORE_TYPES;
}

HARNESS_INLINE int harness_is_generic(const HarnessCode* code) {
  return code->type == PERF_TYPE_HARDWARE || code->type == PERF_TYPE_HW_CACHE;
}

/* 1 plus the place of the core type that a code names, or 0 if it names none. */
HARNESS_LOCAL unsigned harness_core_type_of(const HarnessCoreTypes* types,
                                            const HarnessCode* code) {
  const unsigned long long pmu =
      harness_is_generic(code) ? code->config[0] >> HARNESS_PMU_TYPE_SHIFT : code->type;
  unsigned place = harness_hybrid_count(types);
  while (place != 0 && types->pmus[place - 1] != pmu) --place;
  return place;
}

/* Arm kernels before 6.6 refuse a PMU's type in the code of cycles, and ignore it in others. */
HARNESS_LOCAL int harness_takes_pmu_type(uint32_t pmu) {
  return !harness_is_missing(
      harness_try_generic((unsigned long long)pmu << HARNESS_PMU_TYPE_SHIFT, ""));
}

/* Makes a generic or raw code that of one core type. Returns 0 if the kernel has no way. */
HARNESS_LOCAL int harness_direct_code(const HarnessCoreTypes* types, uint32_t pmu,
                                      HarnessCode* code) {
  /* By PERF_COUNT_HW_*. Arm's cores differ in which event counts branches. */
  static const unsigned char arm_events[] = {0x11, 0x08, 0x04, 0x03, 0, 0x10};
  if (harness_is_generic(code)) {
    if (!types->are_arm || harness_takes_pmu_type(pmu)) {
      code->config[0] |= (unsigned long long)pmu << HARNESS_PMU_TYPE_SHIFT;
      return 1;
    }
    if (code->type != PERF_TYPE_HARDWARE || code->config[0] >= sizeof arm_events) return 0;
    code->config[0] = arm_events[code->config[0]];
    if (code->config[0] == 0) return 0;
  }
  code->type = pmu;
  return 1;
}

/* Gives the kernel's events for one of the list, whose first code is `code`, and returns how many
 * there are. Those of `harness stat` name their core types already, and have slashes between them.
 */
HARNESS_LOCAL unsigned harness_split_event(const HarnessCoreTypes* types, const HarnessEvent* event,
                                           const HarnessCode* code, HarnessCode* parts) {
  unsigned count = 0;
  const int is_directed = event->code != NULL && harness_core_type_of(types, code) != 0;
  if (harness_hybrid_count(types) != 0 && !is_directed &&
      (harness_is_generic(code) || code->type == PERF_TYPE_RAW)) {
    for (unsigned place = 0; place < harness_hybrid_count(types); ++place) {
      parts[count] = *code;
      count += (unsigned)harness_direct_code(types, types->pmus[place], &parts[count]);
    }
    return count;
  }
  parts[count++] = *code;
  for (const char* next = is_directed ? strchr(event->code, '/') : NULL;
       next != NULL && count < HARNESS_MAX_CORE_TYPES; next = strchr(next + 1, '/')) {
    count += (unsigned)harness_parse_code(next + 1, &parts[count]);
  }
  return count;
}

#endif
