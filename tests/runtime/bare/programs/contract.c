/* Regions of known work on simulated registers: contract CORE SCENARIO [EVENTS]. */
#include <harness/harness.h>
#include <stdio.h>
#include <string.h>

#include "simulated.h"

#define REGION(name, body) \
  HARNESS_BEGIN(name);     \
  body;                    \
  HARNESS_END(name)

void harness_write(const char* bytes, size_t size) { fwrite(bytes, 1, size, stdout); }

static void show(HarnessStatus status) { printf("status %d\n", (int)status); }

static void recurse(unsigned depth) {
  HARNESS_REGION("recursive");
  work(5);
  if (depth != 0) recurse(depth - 1);
}

static void known(void* unused) {
  (void)unused;
  REGION("empty", (void)0);
  for (uint64_t steps = 10; steps <= 30; steps += 10) {
    HARNESS_REGION_ITEMS("leaf", steps);
    work(steps);
  }
  REGION("outer", {
    work(7);
    for (int call = 0; call < 100; ++call) {
      HARNESS_REGION_ITEMS("inner", 1);
      work(40);
    }
    harness_tick();
  });
  recurse(3);
}

static void tasks(void* unused) {
  static HarnessTask other;
  (void)unused;
  HARNESS_BEGIN("shared");
  work(10);
  harness_task_switch(&other);
  HARNESS_BEGIN("shared");
  work(50);
  harness_task_switch(HARNESS_MAIN_TASK);
  work(20);
  HARNESS_END("shared");
  show(harness_report());
  work(1000);
  harness_task_switch(&other);
  HARNESS_END("shared");
}

static void mismatches(void* unused) {
  (void)unused;
  HARNESS_END("stray");
  HARNESS_BEGIN("outer");
  HARNESS_BEGIN("abandoned");
  work(10);
  show(harness_start(NULL));
  HARNESS_END("outer");
}

static void crowded(void* unused) {
  (void)unused;
  REGION("1", REGION("2", REGION("3", REGION("4", REGION("5", work(10))))));
  REGION("6", REGION("7", REGION("8", REGION("9", work(10)))));
}

/* 2^32 + 2^31 cycles, and so 2^32 instructions. */
static void wrap(void* unused) {
  (void)unused;
  REGION("unseen", work((uint64_t)1 << 31));
  REGION("after", work(10));
  REGION(
      "hooked", for (int part = 0; part < 512; ++part) {
        work(1 << 22);
        harness_tick();
      });
}

/* Just past 2^32 cycles, where an overflow's handler would come. */
static void prompt(void* unused) {
  (void)unused;
  REGION("prompt", {
    work(((uint64_t)1 << 32) / 3 + 100);
    harness_tick();
  });
}

static void unprivileged_task(void* unused) {
  (void)unused;
  REGION("before", work(10));
  set_privileged(0);
  REGION("task", harness_tick());
  show(harness_start(NULL));
  show(harness_report());
  set_privileged(1);
  REGION("after", work(10));
}

static void debugger_leaves(void* unused) {
  (void)unused;
  REGION("before", work(10));
  turn_trace_off();
  REGION("after", work(10));
}

static void beyond_16_bits(void* unused) {
  (void)unused;
  REGION("long", work(1000000));
}

static void tick(void) { harness_tick(); }
static void no_hook(void) {}

/* Its period is prime, so that wraps fall in every part of the runtime. */
static void rtos(void* unused) {
  (void)unused;
  if (has_quirk("late")) {
    HARNESS_BEGIN("taken");
    start_systick(1009, tick);
    HARNESS_END("taken");
  }
  for (int call = 0; call < 2000; ++call) {
    REGION("short", work(10));
  }
  REGION("long", work(100000));
}

static void uneven(void* unused) {
  static int passes;
  (void)unused;
  for (int call = passes++; call < 4; ++call) {
    REGION("uneven", work(10));
  }
}

static const struct {
  const char* name;
  void (*run)(void*);
} kScenarios[] = {{"known", known},
                  {"tasks", tasks},
                  {"mismatches", mismatches},
                  {"crowded", crowded},
                  {"wrap", wrap},
                  {"long", beyond_16_bits},
                  {"rtos", rtos},
                  {"uneven", uneven},
                  {"prompt", prompt},
                  {"unprivileged-task", unprivileged_task},
                  {"debugger-leaves", debugger_leaves}};

int main(int count, char** arguments) {
  size_t chosen = 0;
  while (strcmp(kScenarios[chosen].name, arguments[2]) != 0) ++chosen;
  reset_core(arguments[1]);
  if (has_quirk("early")) start_systick(1009, has_quirk("no-hook") ? no_hook : tick);
  if (has_quirk("passes")) {
    show(harness_passes(arguments[3], kScenarios[chosen].run, NULL));
  } else {
    if (count > 3) show(harness_start(arguments[3]));
    kScenarios[chosen].run(NULL);
  }
  show(harness_report());
  if (has_quirk("twice")) {
    kScenarios[chosen].run(NULL);
    show(harness_report());
  }
  print_registers();
  return 0;
}
