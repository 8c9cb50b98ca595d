/* Functions of which a profile sees only part. WORK scales the part that it misses. */
#include <pthread.h>
#include <semaphore.h>
#include <unistd.h>

#ifndef WORK
#define WORK 1
#endif

#define APART __attribute__((noipa))

static volatile int sink;
static sem_t asked, answered;
static int ends[2];

static inline __attribute__((always_inline)) void spin(int turns) {
  for (int turn = 0; turn < turns; ++turn) ++sink;
}

static inline __attribute__((always_inline)) void inlined(int turns) { spin(turns * WORK); }
static void (*volatile out_of_line)(int) = inlined;

APART void whole(void) { spin(100); }

APART void* serves(void* unused) {
  sem_wait(&asked);
  spin(1000 * WORK);
  sem_post(&answered);
  char job;
  if (read(ends[0], &job, 1) == 1) spin(1000 * WORK);
  return unused;
}

APART void starts(pthread_t* thread) { pthread_create(thread, NULL, serves, NULL); }

APART void asks(void) {
  sem_post(&asked);
  sem_wait(&answered);
}

APART void sends(void) { sink = (int)write(ends[1], "j", 1); }

int main(void) {
  if (pipe(ends) != 0) return 1;
  pthread_t thread;
  sem_init(&asked, 0, 0);
  sem_init(&answered, 0, 0);
  out_of_line(0);
  inlined(1000);
  whole();
  starts(&thread);
  asks();
  sends();
  return pthread_join(thread, NULL);
}
