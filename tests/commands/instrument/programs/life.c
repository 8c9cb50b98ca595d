/* What a process may do around its calls, as its argument says. */
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#include "harness/harness.h"

#define APART __attribute__((noinline))

static volatile int sink;
static volatile sig_atomic_t signals;
static sigjmp_buf way_out;

APART void leaf(void) { ++sink; }

APART void* leaves(void* count) {
  for (long turn = 0; turn < (long)count; ++turn) leaf();
  return NULL;
}

APART void descend(int depth) {
  if (depth > 1) descend(depth - 1);
  ++sink;
}

APART void on_alarm(int number) { signals += number == SIGALRM; }
APART void escapes(int number) { siglongjmp(way_out, number); }
APART void at_end(void) { leaves((void*)7); }

/* Most signals arrive inside a probe. */
APART void is_interrupted(void) {
  struct itimerval often = {{0, 200}, {0, 200}};
  long calls = 0;
  signal(SIGALRM, on_alarm);
  setitimer(ITIMER_REAL, &often, NULL);
  for (; signals < 200; ++calls) leaf();
  signal(SIGALRM, SIG_IGN);
  printf("%ld %d\n", calls, (int)signals);
}

APART void leaves_handlers(void) {
  signal(SIGUSR2, escapes);
  for (volatile int turn = 0; turn < 5; ++turn) {
    if (sigsetjmp(way_out, 1) == 0) raise(SIGUSR2);
    leaf();
  }
}

APART void forks(void) {
  int status = 0;
  leaves((void*)100);
  if (fork() == 0) {
    leaves((void*)20);
    _exit(3);
  }
  wait(&status);
  leaves((void*)4);
  printf("%d\n", WEXITSTATUS(status));
}

APART void has_threads(void) {
  pthread_t threads[4];
  for (int index = 0; index < 4; ++index)
    pthread_create(&threads[index], NULL, leaves, (void*)50000);
  for (int index = 0; index < 4; ++index) pthread_join(threads[index], NULL);
}

APART void never_ends(void) {
  leaves((void*)12);
  puts("ready");
  fflush(stdout);
  for (;;) pause();
}

APART void has_region(void) {
  HARNESS_BEGIN("three");
  leaves((void*)3);
  HARNESS_END("three");
}

APART void steps(void) {
  ++sink;
  leaves((void*)9);
}

APART int spawns(void) { return fork(); }
APART int becomes(char** words) { return execv(words[0], words); }

APART void ends_in_jumps(void) {
  char* words[] = {"/bin/true", NULL};
  if (spawns() == 0) exit(leaves((void*)6) != NULL);
  wait(NULL);
  exit(becomes(words));
}

APART void* quits(void* unused) { pthread_exit(unused); }

APART void has_idle_slot(void) {
  for (int turn = 0; turn < 2; ++turn) {
    pthread_t thread;
    pthread_create(&thread, NULL, quits, NULL);
    pthread_join(thread, NULL);
    usleep(200000);
  }
}

int main(int count, char** words) {
  const char* const task = count > 1 ? words[1] : "";
  if (strcmp(task, "signals") == 0) is_interrupted();
  if (strcmp(task, "escape") == 0) leaves_handlers();
  if (strcmp(task, "fork") == 0) forks();
  if (strcmp(task, "threads") == 0) has_threads();
  if (strcmp(task, "endless") == 0) never_ends();
  if (strcmp(task, "region") == 0) has_region();
  if (strcmp(task, "jumps") == 0) ends_in_jumps();
  if (strcmp(task, "idle") == 0) has_idle_slot();
  if (strcmp(task, "step") == 0) steps();
  if (strcmp(task, "step") == 0) raise(SIGKILL);
  if (strcmp(task, "deep") == 0) descend(100);
  if (strcmp(task, "crash") == 0) abort();
  if (strcmp(task, "exit") == 0 && atexit(at_end) == 0) exit(5);
  return 0;
}
