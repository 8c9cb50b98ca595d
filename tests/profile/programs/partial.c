/* Functions of which a profile sees only part. WORK scales the part that it misses. */
#include <pthread.h>
#include <semaphore.h>

#define APART __attribute__((noipa))

static volatile int sink;
static sem_t asked, answered;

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
  return unused;
}

APART void starts(pthread_t* thread) { pthread_create(thread, NULL, serves, NULL); }

APART void asks(void) {
  sem_post(&asked);
  sem_wait(&answered);
}

int main(void) {
  pthread_t thread;
  sem_init(&asked, 0, 0);
  sem_init(&answered, 0, 0);
  out_of_line(0);
  inlined(1000);
  whole();
  starts(&thread);
  asks();
  return pthread_join(thread, NULL);
}
