/* Work in other threads and processes, beside a function and a region that are both called
   "subject". Usage: handoff CASE */

#include <harness/harness.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "spin.h"

enum { Turns = 20000 };

static sem_t asked;
static sem_t done;
static atomic_int stage;
static int requests[2];
static int answers[2];

__attribute__((noipa)) static void subject(void (*work)(void)) {
  HARNESS_REGION("subject");
  work();
}

static void own_work(void) { spin(Turns); }

static void* works(void* unused) {
  own_work();
  return unused;
}

static void* calls_subject(void* unused) {
  for (int call = 0; call < 3; ++call) {
    subject(own_work);
    own_work();
  }
  return unused;
}

static void* sleeping_pool(void* unused) {
  for (sem_post(&done); sem_wait(&asked) == 0; sem_post(&done)) own_work();
  return unused;
}

static void marked_work(void) {
  HARNESS_REGION("other");
  own_work();
}

static void* marked_pool(void* unused) {
  for (sem_post(&done); sem_wait(&asked) == 0; sem_post(&done)) marked_work();
  return unused;
}

/* It has a region, but does what it is asked outside it. */
static void* partly_marked_pool(void* unused) {
  marked_work();
  return sleeping_pool(unused);
}

static void* spinning_pool(void* unused) {
  for (stage = 1; stage != 2;) usleep(1000);
  own_work();
  stage = 3;
  pause();
  return unused;
}

static pthread_t start(void* (*body)(void*)) {
  pthread_t thread;
  pthread_create(&thread, NULL, body, NULL);
  return thread;
}

static void starts_thread(void) { pthread_join(start(works), NULL); }

static void asks_pool(void) {
  sem_post(&asked);
  sem_wait(&done);
}

static void works_beside_pool(void) {
  asks_pool();
  own_work();
}

static void polls_pool(void) {
  for (stage = 2; stage != 3;) spin(1);
}

static void asks_process(void) {
  char byte = 0;
  if (write(requests[1], &byte, 1) != 1 || read(answers[0], &byte, 1) != 1) _exit(1);
}

static void start_process(void) {
  char byte = 0;
  if (pipe(requests) != 0 || pipe(answers) != 0) _exit(1);
  if (fork() != 0) return;
  if (read(requests[0], &byte, 1) == 1) own_work();
  _exit(write(answers[1], &byte, 1) != 1);
}

int main(int count, char** words) {
  const char* const name = count > 1 ? words[1] : "";
  sem_init(&asked, 0, 0);
  sem_init(&done, 0, 0);
  if (strcmp(name, "new-thread") == 0) {
    subject(starts_thread);
  } else if (strcmp(name, "pool") == 0) {
    start(sleeping_pool);
    sem_wait(&done);
    subject(asks_pool);
  } else if (strcmp(name, "marked-pool") == 0 || strcmp(name, "partly-marked-pool") == 0) {
    start(name[0] == 'm' ? marked_pool : partly_marked_pool);
    sem_wait(&done);
    subject(works_beside_pool);
  } else if (strcmp(name, "polled-pool") == 0) {
    start(spinning_pool);
    while (stage != 1) usleep(1000);
    subject(polls_pool);
  } else if (strcmp(name, "process") == 0) {
    start_process();
    subject(asks_process);
    wait(NULL);
  } else if (strcmp(name, "idle-pool") == 0) {
    start(sleeping_pool);
    sem_wait(&done);
    asks_pool();
    usleep(300000);
    subject(own_work);
    asks_pool();
  } else if (strcmp(name, "peers") == 0) {
    const pthread_t threads[] = {start(calls_subject), start(calls_subject), start(calls_subject)};
    for (int index = 0; index < 3; ++index) pthread_join(threads[index], NULL);
  }
  return 0;
}
