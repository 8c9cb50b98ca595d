/* Valid as C99 and as C++14. The arguments name the scenarios to run. */
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif

#include <errno.h>
#include <harness/harness.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>

#include "faults.h"

static void figures(void) {
  static const size_t pages[] = {20, 10, 61};
  for (int call = 0; call < 3; ++call) {
    HARNESS_BEGIN_ITEMS("figures", 400);
    fault(pages[call]);
    HARNESS_END("figures");
  }
}

static void nesting(void) {
  HARNESS_REGION("outer");
  fault(3);
  for (int call = 0; call < 4; ++call) {
    HARNESS_REGION("inner");
    fault(5);
    HARNESS_BEGIN("empty");
    HARNESS_END("empty");
  }
}

static void descend(int depth) {
  HARNESS_REGION("recursive");
  fault(2);
  if (depth > 1) descend(depth - 1);
}

static void recursion(void) {
  descend(5);
  descend(1);
}

static inline void leave_by(int way) {
  switch (way) {
    case 0: {
      HARNESS_REGION_ITEMS("return", 1);
      fault(1);
      return;
    }
    case 1:
      HARNESS_BEGIN("case");
      fault(2);
      HARNESS_END("case");
      break;
    default: {
      HARNESS_REGION("goto");
      fault(3);
      goto out;
    }
  }
out:
  fault(100);
}

static void exits(void) {
  for (int way = 0; way < 3; ++way) leave_by(way);
}

static void names(void) {
  HARNESS_REGION("\"q\" 100%s %0 {a|b} \\ @*+=; é日本\n");
  fault(1);
}

static void mismatches(void) {
  HARNESS_END("stray");
  HARNESS_BEGIN("sound");
  fault(3);
  HARNESS_BEGIN("overtaken");
  fault(4);
  HARNESS_END("sound");
  nesting();
  HARNESS_BEGIN("left open");
}

static pthread_barrier_t ready;

static void* work(void* stays) {
  warm_up();
  for (int call = 0; call < 10; ++call) {
    HARNESS_REGION("work");
    fault(stays != NULL ? 7 : 3);
  }
  if (stays == NULL) return NULL;
  pthread_barrier_wait(&ready);
  for (;;) pause();
}

/* Four threads exit, and a fifth outlives main. */
static void threads(void) {
  HARNESS_REGION("main");
  pthread_t workers[5];
  pthread_barrier_init(&ready, NULL, 2);
  for (int index = 0; index < 5; ++index) {
    pthread_create(&workers[index], NULL, work, index == 4 ? &ready : NULL);
  }
  for (int index = 0; index < 4; ++index) pthread_join(workers[index], NULL);
  pthread_barrier_wait(&ready);
}

static void forks(void) {
  figures();
  HARNESS_BEGIN("across");
  const pid_t child = fork();
  HARNESS_BEGIN("both");
  fault(child == 0 ? 3000 : 1000);
  HARNESS_END("both");
  if (child != 0) waitpid(child, NULL, 0);
  HARNESS_END("across");
}

/* The first region opens the counters, and some of those calls fail. */
static void keeps_errno(void) {
  errno = EDOM;
  HARNESS_BEGIN_ITEMS("errno", 1);
  HARNESS_END("errno");
  HarnessReading reading;
  HarnessCounters* const counters = harness_counters_open("page-faults,r0:u,cycles,nonsense");
  harness_counters_start(counters);
  harness_counters_stop(counters);
  harness_counters_read(counters, 0, &reading);
  harness_counters_close(counters);
  puts(errno == EDOM ? "kept" : strerror(errno));
}

static void moves(void) {
  if (chdir("/") != 0) abort();
}

static void removes_output(void) { unlink(getenv("HARNESS_OUTPUT")); }

int main(int count, char** arguments) {
  static const struct {
    const char* name;
    void (*run)(void);
  } scenarios[] = {{"figures", figures},
                   {"nesting", nesting},
                   {"recursion", recursion},
                   {"exits", exits},
                   {"names", names},
                   {"mismatches", mismatches},
                   {"threads", threads},
                   {"forks", forks},
                   {"errno", keeps_errno},
                   {"moves", moves},
                   {"removes-output", removes_output}};
  warm_up();
  for (int argument = 1; argument < count; ++argument) {
    size_t index = 0;
    while (strcmp(scenarios[index].name, arguments[argument]) != 0) ++index;
    scenarios[index].run();
  }
  return 0;
}
