/* Regions where the runtime might deadlock, crash, or touch what is the program's. */
#define _GNU_SOURCE
#include <fcntl.h>
#include <harness/harness.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static pthread_key_t key;
static int own_pipe[2];

/* The runtime calls this too, with its lock held. */
void* calloc(size_t count, size_t size) { /* NOLINT(readability-inconsistent-declaration-*) */
  HARNESS_REGION("calloc");
  void* volatile memory = malloc(count * size + 1);
  return memory != NULL ? memset(memory, 0, count * size) : NULL;
}

static void* is_cancelled(void* unused) {
  pthread_cancel(pthread_self());
  HARNESS_BEGIN("cancelled");
  HARNESS_END("cancelled");
  pthread_testcancel();
  return unused;
}

/* Runs in every round of a thread's destructors, the last ones after the runtime's own. */
static void destroy(void* value) {
  HARNESS_REGION("destructor");
  pthread_setspecific(key, value);
}

static void* exits_late(void* unused) {
  destroy(&key);
  return unused;
}

/* Puts a pipe on the numbers that the runtime's counters have. */
static void* takes_descriptors(void* unused) {
  HARNESS_BEGIN("descriptors");
  HARNESS_END("descriptors");
  for (int file = 512; file < 520; file++) dup2(own_pipe[0], file);
  return unused;
}

static void on_thread(void* (*run)(void*)) {
  pthread_t id;
  pthread_create(&id, NULL, run, NULL);
  pthread_join(id, NULL);
}

static void use_counters_in_child(void) {
  HarnessCounters* const counters = harness_counters_open("page-faults");
  if (fork() == 0) {
    HarnessReading reading;
    harness_counters_start(counters);
    harness_counters_stop(counters);
    harness_counters_read(counters, 0, &reading);
    dprintf(STDOUT_FILENO, "in a child: %s\n", reading.source);
    _exit(0);
  }
  wait(NULL);
  harness_counters_close(counters);
}

int main(void) {
  char bytes[256] = "";
  pthread_key_create(&key, destroy);
  on_thread(is_cancelled);
  on_thread(exits_late);
  use_counters_in_child();
  if (pipe2(own_pipe, O_NONBLOCK) != 0 || write(own_pipe[1], bytes, sizeof bytes) < 0) return 1;
  on_thread(takes_descriptors);
  int intact = read(own_pipe[0], bytes, sizeof bytes) == sizeof bytes;
  for (int file = 512; file < 520; file++) intact = intact && fcntl(file, F_GETFD) >= 0;
  dprintf(STDOUT_FILENO, "own pipe: %s\n", intact ? "intact" : "touched");
  return 0;
}
