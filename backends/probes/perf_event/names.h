/* From an event's name to what perf_event_open takes. */
#ifndef HARNESS_BACKENDS_PROBES_PERF_EVENT_NAMES_H
#define HARNESS_BACKENDS_PROBES_PERF_EVENT_NAMES_H

#include <linux/perf_event.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "../../../harness/core/probe.h"

/* The type of `time`, which is no perf event. */
#define HARNESS_TYPE_CLOCK 0xffffffffU

typedef struct HarnessCode {
  uint32_t type;
  unsigned long long config[3];
  char modifiers[16];
} HarnessCode;

typedef struct HarnessName {
  const char* name;
  const char* native;
  uint32_t type;
  uint32_t config;
} HarnessName;

#define HARNESS_HARDWARE(name, id) \
  {name, "PERF_COUNT_HW_" #id, PERF_TYPE_HARDWARE, PERF_COUNT_HW_##id}
#define HARNESS_SOFTWARE(name, id) \
  {name, "PERF_COUNT_SW_" #id, PERF_TYPE_SOFTWARE, PERF_COUNT_SW_##id}
#define HARNESS_CACHE(name, cache, operation, result)                                  \
  {name, "PERF_COUNT_HW_CACHE_" #cache ":" #operation ":" #result, PERF_TYPE_HW_CACHE, \
   PERF_COUNT_HW_CACHE_##cache | PERF_COUNT_HW_CACHE_OP_##operation << 8 |             \
       PERF_COUNT_HW_CACHE_RESULT_##result << 16}
#define HARNESS_LOADS(name, cache)                   \
  HARNESS_CACHE(name "-loads", cache, READ, ACCESS), \
      HARNESS_CACHE(name "-load-misses", cache, READ, MISS)
#define HARNESS_STORES(name, cache)                    \
  HARNESS_CACHE(name "-stores", cache, WRITE, ACCESS), \
      HARNESS_CACHE(name "-store-misses", cache, WRITE, MISS)

static const HarnessName kHarnessNames[] = {
    {"time", "CLOCK_MONOTONIC", HARNESS_TYPE_CLOCK, 0},
    {"duration_time", "CLOCK_MONOTONIC", HARNESS_TYPE_CLOCK, 0},
    HARNESS_HARDWARE("instructions", INSTRUCTIONS),
    HARNESS_HARDWARE("cycles", CPU_CYCLES),
    HARNESS_HARDWARE("cpu-cycles", CPU_CYCLES),
    HARNESS_HARDWARE("ref-cycles", REF_CPU_CYCLES),
    HARNESS_HARDWARE("bus-cycles", BUS_CYCLES),
    HARNESS_HARDWARE("cache-references", CACHE_REFERENCES),
    HARNESS_HARDWARE("cache-misses", CACHE_MISSES),
    HARNESS_HARDWARE("branches", BRANCH_INSTRUCTIONS),
    HARNESS_HARDWARE("branch-instructions", BRANCH_INSTRUCTIONS),
    HARNESS_HARDWARE("branch-misses", BRANCH_MISSES),
    HARNESS_HARDWARE("stalled-cycles-frontend", STALLED_CYCLES_FRONTEND),
    HARNESS_HARDWARE("stalled-cycles-backend", STALLED_CYCLES_BACKEND),
    HARNESS_SOFTWARE("task-clock", TASK_CLOCK),
    HARNESS_SOFTWARE("cpu-clock", CPU_CLOCK),
    HARNESS_SOFTWARE("page-faults", PAGE_FAULTS),
    HARNESS_SOFTWARE("faults", PAGE_FAULTS),
    HARNESS_SOFTWARE("minor-faults", PAGE_FAULTS_MIN),
    HARNESS_SOFTWARE("major-faults", PAGE_FAULTS_MAJ),
    HARNESS_SOFTWARE("context-switches", CONTEXT_SWITCHES),
    HARNESS_SOFTWARE("cs", CONTEXT_SWITCHES),
    HARNESS_SOFTWARE("cpu-migrations", CPU_MIGRATIONS),
    HARNESS_SOFTWARE("migrations", CPU_MIGRATIONS),
    HARNESS_SOFTWARE("alignment-faults", ALIGNMENT_FAULTS),
    HARNESS_SOFTWARE("emulation-faults", EMULATION_FAULTS),
    HARNESS_LOADS("L1-dcache", L1D),
    HARNESS_STORES("L1-dcache", L1D),
    HARNESS_LOADS("L1-icache", L1I),
    HARNESS_LOADS("LLC", LL),
    HARNESS_STORES("LLC", LL),
    HARNESS_LOADS("dTLB", DTLB),
    HARNESS_STORES("dTLB", DTLB),
    HARNESS_LOADS("iTLB", ITLB),
    HARNESS_LOADS("branch", BPU),
};

/* Reads TYPE:CONFIG:CONFIG1:CONFIG2:MODIFIERS, in hexadecimal. Returns 0 for anything else. */
HARNESS_LOCAL int harness_parse_code(const char* text, HarnessCode* code) {
  memset(code, 0, sizeof *code);
  return sscanf(text, "%x:%llx:%llx:%llx:%15[^/]", &code->type, &code->config[0], &code->config[1],
                &code->config[2], code->modifiers) >= 4;
}

/* Takes perf's common names and raw codes (r1a8), each with :u, :k or :uk, and any name with a
 * code. Returns 0 for anything else. */
HARNESS_LOCAL int harness_encode(HarnessEvent* event, HarnessCode* code) {
  memset(code, 0, sizeof *code);
  if (event->code != NULL) {
    event->native = event->code;
    return harness_parse_code(event->code, code);
  }
  const char* const name = event->name;
  const size_t length = strcspn(name, ":");
  const char* const modifiers = name + length + (name[length] == ':' ? 1 : 0);
  if (modifiers[strspn(modifiers, "ukh")] != '\0') return 0;
  strncpy(code->modifiers, modifiers, sizeof code->modifiers - 1);
  for (size_t index = 0; index < sizeof kHarnessNames / sizeof *kHarnessNames; ++index) {
    const HarnessName* const known = &kHarnessNames[index];
    if (strncasecmp(known->name, name, length) != 0 || known->name[length] != '\0') continue;
    code->type = known->type;
    code->config[0] = known->config;
    event->native = known->native;
    return 1;
  }
  if (name[0] != 'r' || length < 2 || strspn(name + 1, "0123456789abcdefABCDEF") != length - 1) {
    return 0;
  }
  code->type = PERF_TYPE_RAW;
  code->config[0] = strtoull(name + 1, NULL, 16);
  event->native = name;
  return 1;
}

HARNESS_INLINE int harness_is_software(const HarnessCode* code, unsigned long long config) {
  return code->type == PERF_TYPE_SOFTWARE && code->config[0] == config;
}

HARNESS_INLINE int harness_is_cpu_clock(const HarnessCode* code) {
  return harness_is_software(code, PERF_COUNT_SW_TASK_CLOCK) ||
         harness_is_software(code, PERF_COUNT_SW_CPU_CLOCK);
}

HARNESS_INLINE int harness_is_only_in_kernel(const HarnessCode* code) {
  return code->type == PERF_TYPE_TRACEPOINT ||
         harness_is_software(code, PERF_COUNT_SW_CONTEXT_SWITCHES) ||
         harness_is_software(code, PERF_COUNT_SW_CPU_MIGRATIONS);
}

HARNESS_INLINE int harness_needs_pmu(const HarnessCode* code) {
  return code->type != PERF_TYPE_SOFTWARE && code->type != PERF_TYPE_TRACEPOINT &&
         code->type != HARNESS_TYPE_CLOCK;
}

#endif
