/* Usage: regions SCENARIO [LIBRARY]. Regions whose instruction counts are known by construction. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <fcntl.h>
#include <harness/harness.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "known_loop.h"

#define KEEP __attribute__((noinline))

static const char* library_path;
static const char* other_path;

/* 21 instructions */
static KEEP void* work(void* unused) {
  HARNESS_BEGIN_ITEMS("work", 10);
  KNOWN_LOOP(10);
  HARNESS_END("work");
  return unused;
}

static void plain(void) {
  HARNESS_BEGIN("empty");
  HARNESS_END("empty");
  HARNESS_BEGIN("loop");
  KNOWN_LOOP(100);
  HARNESS_END("loop");
  {
    HARNESS_REGION("loop");
    KNOWN_LOOP(200);
  }
  HARNESS_BEGIN("outer");
  KNOWN_LOOP(5);
  HARNESS_BEGIN("inner \"50%\", é");
  KNOWN_LOOP(7);
  HARNESS_END("inner \"50%\", é");
  HARNESS_END("outer");
  for (int call = 0; call < 3; call++) work(NULL);
}

static KEEP void descend(int depth) {
  HARNESS_REGION("recursive");
  KNOWN_LOOP(200);
  if (depth > 1) descend(depth - 1);
}

static void recurses(void) { descend(5); }

static void threads(void) {
  pthread_t ids[4];
  for (int i = 0; i < 4; i++) pthread_create(&ids[i], NULL, work, NULL);
  for (int i = 0; i < 4; i++) pthread_join(ids[i], NULL);
}

static void* leave_open(void* unused) {
  HARNESS_BEGIN("handed");
  return unused;
}

static void* close_unopened(void* unused) {
  HARNESS_END("handed");
  return unused;
}

/* Each thread ends before the next starts. */
static void threads_in_turn(void) {
  void* (*const jobs[])(void*) = {work, work, work, leave_open, close_unopened};
  for (size_t i = 0; i < sizeof jobs / sizeof *jobs; i++) {
    pthread_t id;
    pthread_create(&id, NULL, jobs[i], NULL);
    pthread_join(id, NULL);
  }
}

static void forks(void) {
  work(NULL);
  HARNESS_BEGIN("around");
  const pid_t child = fork();
  work(NULL);
  HARNESS_END("around");
  if (child == 0) exit(0);
  waitpid(child, NULL, 0);
}

/* 4 calls in the parent; the child makes 1 more, of 21 instructions and a few. */
static KEEP void fork_deep(int depth) {
  HARNESS_REGION("deep");
  if (depth == 0) {
    KNOWN_LOOP(10);
  } else if (depth > 1) {
    fork_deep(depth - 1);
  } else if (fork() == 0) {
    fork_deep(0);
  } else {
    wait(NULL);
  }
}

static void forks_deep(void) { fork_deep(4); }

static KEEP int count_slowly(void) {
  KNOWN_LOOP(200);
  return 1;
}

static void counts_items(void) {
  HARNESS_REGION("outer");
  HARNESS_BEGIN_ITEMS("some", count_slowly());
  HARNESS_END("some");
  HARNESS_BEGIN("some");
  HARNESS_END("some");
  HARNESS_BEGIN("unclosed");
}

static void mismatches(void) {
  HARNESS_END("stray");
  HARNESS_BEGIN("outer");
  HARNESS_BEGIN("unclosed");
  KNOWN_LOOP(5);
  HARNESS_END("outer");
  work(NULL);
}

static void is_killed(void) {
  work(NULL);
  raise(SIGKILL);
}

static void loads(void) {
  for (int round = 0; round < 2; round++) {
    void* const library = dlopen(library_path, RTLD_NOW);
    ((void (*)(void))dlsym(library, "library_region"))();
    dlclose(library);
  }
}

static atomic_int has_loaded;

static void* make_system_calls(void* unused) {
  while (!has_loaded) {
    munmap(mmap(NULL, 1, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0), 1);
    close(open("/dev/null", O_RDONLY));
    const int file = open(other_path, O_WRONLY | O_CREAT | O_TRUNC, 0600);
    if (write(file, "text", 4) != 4) abort();
    close(file);
    close(open(other_path, O_RDONLY));
  }
  return unused;
}

/* 10 loads */
static void loads_beside_thread(void) {
  pthread_t id;
  pthread_create(&id, NULL, make_system_calls, NULL);
  for (int round = 0; round < 5; round++) loads();
  has_loaded = 1;
  pthread_join(id, NULL);
}

static void loads_after_reading(void) {
  threads();
  close(open(other_path, O_RDONLY));
  loads();
}

static void loads_elsewhere(void) {
  if (chdir(other_path) == 0) loads();
}

/* 100 page faults */
static void touches(void) {
  const long size = sysconf(_SC_PAGESIZE);
  volatile char* const pages =
      mmap(NULL, 100 * size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  HARNESS_REGION_ITEMS("touch", 100);
  for (long page = 0; page < 100; page++) pages[page * size] = 1;
}

static const struct {
  const char* name;
  void (*run)(void);
} kScenarios[] = {{"plain", plain},
                  {"recurses", recurses},
                  {"threads", threads},
                  {"forks", forks},
                  {"forks-deep", forks_deep},
                  {"counts-items", counts_items},
                  {"mismatches", mismatches},
                  {"is-killed", is_killed},
                  {"loads", loads},
                  {"touches", touches},
                  {"threads-in-turn", threads_in_turn},
                  {"loads-beside-thread", loads_beside_thread},
                  {"loads-after-reading", loads_after_reading},
                  {"loads-elsewhere", loads_elsewhere}};

int main(int count, char** arguments) {
  if (count < 2) return 2;
  library_path = arguments[2];
  other_path = count > 3 ? arguments[3] : NULL;
  for (size_t i = 0; i < sizeof kScenarios / sizeof *kScenarios; i++) {
    if (strcmp(kScenarios[i].name, arguments[1]) != 0) continue;
    kScenarios[i].run();
    return 0;
  }
  return 2;
}
